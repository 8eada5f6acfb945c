"""Real processes under 200 concurrent simulated learners, while things are killed. Exits 1 if a promise is broken.

python -m benchmarks.faults [sqlite] [postgresql]
"""

import http.client
import json
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from benchmarks.common import print_table
from tests.support import school
from tests.support.cluster import cluster
from tests.support.postgres import Postgres

LEARNERS = 200
THINKING_SECONDS = 1.0
IMPORT_ROWS = 1_000_000
GIVE_UP_SECONDS = 300


class Crowd:
    """Learners who take test after test, and who send an answer again until it is acknowledged."""

    def __init__(self, port, key):
        self.port, self.key = port, key
        self.phase = "start"
        self.acknowledged = []  # (learner, item, the chosen option's text)
        self.seconds, self.failures, self.faults = {}, Counter(), []
        self.stopping = threading.Event()
        self.threads = [threading.Thread(target=self._learn, args=(n,), daemon=True) for n in range(LEARNERS)]
        for thread in self.threads:
            thread.start()

    def stop(self):
        self.stopping.set()
        for thread in self.threads:
            thread.join()

    def _learn(self, number):
        random = np.random.default_rng(number)
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        item, tests = None, 0
        try:
            while not self.stopping.wait(random.uniform(0, 2 * THINKING_SECONDS)):
                if item is None:
                    learner, tests = f"live-{number}-{tests}", tests + 1
                    state = self._post(connection, "/v1/sessions", {"bank": "english", "learner": learner})
                else:
                    choice = int(random.integers(4))
                    path = f"/v1/sessions/{state['id']}/answers"
                    state = self._post(connection, path, {"item": item["id"], "choice": choice})
                    self.acknowledged.append((learner, item["id"], item["options"][choice]))
                item = state["item"]
        except RuntimeError as fault:
            self.faults.append(str(fault))

    def _post(self, connection, path, body):
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        deadline = time.monotonic() + GIVE_UP_SECONDS
        while (started := time.monotonic()) < deadline:
            try:
                connection.request("POST", path, json.dumps(body), headers)
                response = connection.getresponse()
                content = response.read()
                if response.status < 300:
                    self.seconds.setdefault(self.phase, []).append(time.monotonic() - started)
                    return json.loads(content)
                if response.status != 503:
                    raise RuntimeError(f"{response.status} {content[:200]}")
            except (OSError, http.client.HTTPException):
                connection.close()
            self.failures[self.phase] += 1
            time.sleep(0.5)
        raise RuntimeError("the service did not come back")

    @contextmanager
    def during(self, phase):
        """A phase lasts until the learners have each answered about twice after its event."""
        self.phase = phase
        yield
        enough = len(self.acknowledged) + 2 * LEARNERS
        wait_for(lambda: len(self.acknowledged) >= enough or self.faults)


def wait_for(condition):
    deadline = time.monotonic() + GIVE_UP_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


def kill_the_training_worker(api, workers, encoder):
    """Returns whether the job finished on the other worker, leaving one version, which serves."""
    options = {"encoder": encoder, "recipe": "paper", "epochs": 20}
    job = api.post("/v1/jobs", {"kind": "knowledge", "bank": "words", "options": options})["id"]
    running = wait_for(lambda: (state := api.get(f"/v1/jobs/{job}"))["progress"] > 0.05 and state)
    victim, survivor = sorted(workers, key=lambda worker: job not in worker.log.read_text())
    victim.kill()
    nothing_yet = running["state"] == "running" and not api.get("/v1/models", kind="knowledge")["items"]
    finished = api.finish_job(job)["state"] == "succeeded" and job in survivor.log.read_text()
    versions = api.get("/v1/models", kind="knowledge")["items"]
    served = school.WordBank(api, school.WORLD, None).ask(["s0"], [88])["source"] == "model"
    return nothing_yet and finished and served and [version["active"] for version in versions] == [True]


def import_a_million(api):
    api.post("/v1/banks", {"id": "large", "language": "en"})
    rows = (f"bulk{row // 50},q{row % 50},{row * 7919 % 11 % 2}\n" for row in range(IMPORT_ROWS))
    return api.upload("/v1/banks/large/responses/import", "learner,item,correct\n" + "".join(rows))["imported"]


def survive(backend, folder, stack):
    postgres = stack.enter_context(Postgres(durable=True)) if backend == "postgresql" else None
    url = postgres.new_database() if postgres else f"sqlite:///{folder / 'shared.db'}"
    settings = {"database_url": url, "model_files_url": folder / "models", "job_lease_seconds": 10}
    machines = stack.enter_context(cluster(folder, apis=1, workers=2, **settings))
    (server,), (api,) = machines.apis, machines.clients
    school.enrol(api)
    encoder = school.save_encoder(folder / "encoder")
    crowd, promises = Crowd(server.port, api.key), {}
    with crowd.during("no fault"):
        pass
    with crowd.during("import of a million rows"):
        promises["the import is whole"] = import_a_million(api) == IMPORT_ROWS
    with crowd.during("training, and kill -9 of its worker"):
        promises["the job finishes elsewhere, whole"] = kill_the_training_worker(api, machines.workers, encoder)
    promises["no request fails while the API and the database are up"] = not crowd.failures
    with crowd.during("kill -9 of the API, three times"):
        for _ in range(3):
            server.kill()
            server.start().wait_until_up()
            time.sleep(1)
    if postgres:
        with crowd.during("PostgreSQL stopped at once and restarted"):
            postgres.crash()
            time.sleep(2)
            postgres.start()
        wait_for(lambda: api.request("GET", "/v1/jobs").is_success)
        job = api.post("/v1/jobs", {"kind": "calibration", "bank": "words"})
        promises["jobs run again"] = api.finish_job(job["id"], GIVE_UP_SECONDS)["state"] == "succeeded"
    crowd.stop()

    export = api.request("GET", "/v1/banks/english/exports/responses", params={"format": "jsonl"}).text
    stored = Counter((row["learner"], row["item"], row["chosen"]) for row in map(json.loads, export.splitlines()))
    acknowledged = Counter(crowd.acknowledged)
    lost, doubled = (acknowledged - stored).total(), (stored - acknowledged).total()
    promises[f"of {acknowledged.total():,} acknowledged answers, {lost} lost and {doubled} doubled"] = (
        not lost + doubled
    )
    promises[f"no error but 503 {crowd.faults[:3] or ''}"] = not crowd.faults
    print(f"\n{backend}")
    print_table(
        ["During", "Requests answered", "Failed and sent again", "Median ms", "Slowest ms"],
        [
            [phase, len(seconds), crowd.failures[phase], round(1000 * np.median(seconds)), round(1000 * max(seconds))]
            for phase, seconds in crowd.seconds.items()
            if phase != "start"
        ],
    )
    for promise, kept in promises.items():
        print("kept:  " if kept else "BROKEN:", promise)
    return all(promises.values())


def main():
    kept = []
    for backend in sys.argv[1:] or ["sqlite", "postgresql"]:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            kept.append(survive(backend, Path(folder), stack))
    sys.exit(not all(kept))


if __name__ == "__main__":
    main()
