"""Calling the API from tests and benchmarks, in this process or over a socket."""

import time


class Api:
    """Requests with one key. Each returns the JSON body, after checking the status: any success, or `expect`."""

    def __init__(self, http, key):
        self.http = http
        self.key = key

    def with_key(self, key):
        return Api(self.http, key)

    def as_role(self, role, **fields):
        return self.with_key(self.post("/v1/keys", {"role": role, **fields})["key"])

    def request(self, method, path, headers=None, **options):
        """The raw response, unchecked."""
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return self.http.request(method, path, headers=headers, **options)

    def call(self, method, path, expect=None, **options):
        response = self.request(method, path, **options)
        wanted = response.status_code == expect if expect else response.is_success
        assert wanted, f"{method} {path} answered {response.status_code}: {response.text[:2000]}"
        is_json = response.content and response.headers["content-type"].endswith(("/json", "+json"))
        return response.json() if is_json else None

    def get(self, path, expect=None, **params):
        return self.call("GET", path, expect, params=params or None)

    def post(self, path, body=None, expect=None):
        return self.call("POST", path, expect, json=body)

    def put(self, path, body=None, expect=None):
        return self.call("PUT", path, expect, json=body)

    def patch(self, path, body, expect=None):
        return self.call("PATCH", path, expect, json=body)

    def delete(self, path, expect=None):
        return self.call("DELETE", path, expect)

    def upload(self, path, content, media_type="text/csv", expect=None):
        return self.call("POST", path, expect, content=content, headers={"Content-Type": media_type})

    def train(self, kind, bank=None, expect="succeeded", **options):
        """Start a job and see it to its end."""
        job = self.finish_job(self.post("/v1/jobs", {"kind": kind, "bank": bank, "options": options})["id"])
        assert job["state"] == expect, job
        return job

    def finish_job(self, job_id, seconds=1800):
        deadline = time.monotonic() + seconds
        while (job := self.get(f"/v1/jobs/{job_id}"))["state"] in ("queued", "running"):
            assert time.monotonic() < deadline, job
            self.let_jobs_run()
        return job

    def let_jobs_run(self):
        time.sleep(0.05)
