import json
import logging
from urllib.parse import quote

import pytest

from lexigauge.features.common.context import Context
from lexigauge.kit.logs import JsonFormatter
from tests.support.in_process import service_in_process

JSON = {"Content-Type": "application/json"}


def with_settings(context, **settings):
    return service_in_process(Context(context.settings.model_copy(update=settings)))


@pytest.mark.storage
@pytest.mark.parametrize("learner", ["007", "NA", "7a/12", "100%", "김 민?", "x'; DROP TABLE learners; --"])
def test_any_id_can_be_named_in_a_path(api, learner):
    api.post("/v1/learners", {"id": learner})
    assert api.get(f"/v1/learners/{quote(learner, safe='')}")["id"] == learner


@pytest.mark.storage
@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        (b'{"kind": ', 422, "not valid JSON at character 9"),
        (b'{"kind": "\xff"}', 400, "UTF-8"),
        (b'{"kind": "\\ud800"}', 422, "kind"),
        (b'{"kind": "x", "options": ' + b'{"a":' * 100 + b"1" + b"}" * 101, 422, "nested"),
        (b"[" * 100_000, 400, "nested"),
        (b" " * 5 * 2**20, 413, "4 MiB"),
    ],
    ids=["cut short", "not text", "half a character", "deep", "very deep", "large"],
)
def test_a_bad_body_gets_a_problem_document_that_names_the_cause(api, body, status, named):
    response = api.request("POST", "/v1/jobs", JSON, content=body)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert named in response.json()["detail"]


def test_json_is_read_as_curl_sends_it(api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert api.call("POST", "/v1/learners", headers=form, content='{"id": "curl"}')["id"] == "curl"


def test_a_flood_is_refused_but_probes_are_not(context):
    with with_settings(context, requests_per_address=6, requests_per_session=2) as api:
        browser = api.with_key("a token")
        assert [browser.request("GET", "/v1/banks").status_code for _ in range(9)] == [401] * 2 + [429] * 7
        assert [api.request("GET", "/v1/banks").status_code for _ in range(5)] == [200] * 4 + [429]
        api.get("/healthz")


def test_a_flood_on_a_personal_link_is_refused_before_it_uses_up_the_classs_address(context):
    with with_settings(context, requests_per_address=6, requests_per_session=2) as api:
        assert [api.http.get("/t/a-link").status_code for _ in range(9)] == [401] * 2 + [429] * 7
        assert api.http.get("/t/another-link").status_code == 401


def test_other_origins_are_closed_out_unless_named(context, api):
    def allowed(client, origin):
        preflight = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return client.http.options("/v1/sessions", headers=preflight).headers.get("access-control-allow-origin")

    assert allowed(api, "https://tutor.example") is None
    with with_settings(context, cors_origins=["https://tutor.example"]) as opened:
        assert allowed(opened, "https://tutor.example") == "https://tutor.example"
        assert allowed(opened, "https://other.example") is None


def test_logs_and_metrics_name_routes_but_no_learner_and_no_key(api, caplog):
    caplog.set_level(logging.INFO, "lexigauge")
    caplog.handler.setFormatter(JsonFormatter())
    response = api.request("GET", "/v1/learners/private-name")
    entry = json.loads(caplog.text)
    assert (entry["route"], entry["status"]) == ("/v1/learners/{learner}", 404)
    assert entry["request_id"] == response.headers["x-request-id"]

    metrics = api.as_role("monitor").request("GET", "/metrics").text
    assert 'lexigauge_request_seconds_count{method="GET",route="/v1/learners/{learner}",status="404"} 1.0' in metrics
    for secret in ("private-name", api.key):
        assert secret not in caplog.text + metrics
