"""Every route, with every kind of credential and with other people's ids."""

import pytest

from tests.support import school

ADMIN = {"admin"}
STAFF = {"admin", "teacher"}
FRONT_END = {"admin", "tutor"}
ANY_KEY = {"admin", "teacher", "tutor"}
CREDENTIALS = {"none", "unknown", "revoked", "link", "session", "monitor", *ANY_KEY}


def operations(allowed, names):
    return dict.fromkeys(names.split(), allowed)


# A route that is not listed here fails the walk.
ALLOWED = {
    **operations(CREDENTIALS, "check_liveness check_readiness"),
    **operations({"admin", "monitor"}, "read_metrics"),
    **operations({"link"}, "open_link"),
    **operations({"session", *FRONT_END}, "get_session answer_item"),
    **operations(FRONT_END, "create_learner start_session"),
    **operations(
        ADMIN,
        """create_key list_keys revoke_key list_audit_events create_bank change_bank create_item change_item
        delete_item import_items get_differential_functioning decide_on_item analyse_senses start_job list_jobs get_job
        cancel_job list_job_kinds list_versions get_version promote_version roll_back set_retraining_rule
        list_retraining_rules erase_learner export_learner import_passages import_synonyms list_passages
        delete_passage""",
    ),
    **operations(
        STAFF,
        """check_bank get_calibration get_item_analysis get_embedding_analysis create_class list_classes get_class
        change_class delete_class list_members add_members remove_member import_roster export_roster get_class_report
        issue_links list_links revoke_class_links revoke_link""",
    ),
    **operations(
        ANY_KEY,
        """list_banks read_bank list_items get_item export_items list_learners get_learner change_learner
        get_learner_report record_response record_responses import_responses list_responses export_responses
        predict_knowledge measure_coverage rank_texts teach_next order_essays store_essay list_essays import_essays
        export_essays get_essay delete_essay get_writing_scores score_passage get_passage_accuracy mark_reading""",
    ),
}

ESSAY = {"language": "pt", "learner": "s0", "written": "2025-01-01", "text": school.writers.early_and_late()[1]}
ANSWER = {"learner": "s0", "item": "i1", "correct": True}
# Valid requests that name the learner `s0` in their body.
NAMING = {
    "record_response": ANSWER,
    "record_responses": {"responses": [ANSWER]},
    "import_responses": "learner,item,correct\ns0,i70,1",
    "import_roster": "learner\ns0",
    "import_essays": f"learner,language,written,text\ns0,pt,2025-02-01,{ESSAY['text']}",
    "store_essay": ESSAY,
    "predict_knowledge": {"learners": ["s0"], "targets": [{"word": "a", "sentence": "a b"}]},
    "measure_coverage": {"learner": "s0", "text": "a b"},
    "rank_texts": {"learner": "s0", "texts": ["a b"]},
    "teach_next": {"learner": "s0"},
    "create_class": {"name": "new", "learners": ["s0"]},
    "add_members": {"learners": ["s0"]},
    "mark_reading": {
        "statements": ["비가 온다.", "눈이 온다."],
        "key": 0,
        "wanted": True,
        "choice": 0,
        "record": {"bank": "words", "learner": "s0", "item": "reading"},
    },
}


class Walk:
    def __init__(self, api):
        api.stop_worker()
        self.made = school.enrol(api)
        api.post(f"{school.BANK}/items", {"id": "reading"})
        self.ids = {"bank": "words", "item": "i0", "learner": "s0", "class_id": "9a", "version": 1}
        self.ids |= {
            "session": self.made.session["id"],
            "essay": self.made.essay,
            "key": "k",
            "job": "j",
            "passage": "p",
        }
        self.bodies = NAMING | {"answer_item": {"item": self.made.session["item"]["id"], "choice": 0}}
        paths = api.get("/openapi.json")["paths"]
        routes = [(each["operationId"], method, path) for path in paths for method, each in paths[path].items()]
        self.routes = sorted(routes, key=self.turn)

    @staticmethod
    def turn(route):
        """So that each route finds what it names: the link before it is replaced, and deletions last, parts first."""
        name, method, path = route
        return name != "open_link", method == "delete", name == "erase_learner", -len(path)

    def send(self, client, route, **ids):
        name, method, path = route
        body = self.bodies.get(name, {}) if method in ("post", "put", "patch") else None
        options = (
            {"content": body, "headers": {"Content-Type": "text/csv"}} if isinstance(body, str) else {"json": body}
        )
        address = path.format(**self.ids | ids)
        return (
            client.request(method, address, **options)
            if client.key
            else client.http.request(method, address, **options)
        )


@pytest.fixture
def walk(api):
    return Walk(api)


def test_each_route_admits_its_roles_and_no_others(api, walk):
    assert {name for name, _, _ in walk.routes} == set(ALLOWED)
    revoked = api.post("/v1/keys", {"role": "admin"})
    api.delete(f"/v1/keys/{revoked['id']}")
    secrets = {"none": None, "unknown": "lgk_x", "revoked": revoked["key"], "link": walk.made.link}
    clients = {name: api.with_key(secret) for name, secret in secrets.items()}
    clients |= {"session": api.with_key(walk.made.session["token"]), "teacher": walk.made.teacher, "admin": api}
    clients |= {role: api.as_role(role) for role in ("tutor", "monitor")}
    for route in walk.routes:
        admitted = {name for name, client in clients.items() if walk.send(client, route).status_code not in (401, 403)}
        assert admitted == ALLOWED[route[0]], route


@pytest.mark.storage
def test_another_teacher_gets_nothing_of_a_class_that_its_own_teacher_gets(api, walk):
    other = api.as_role("teacher")
    other.post("/v1/classes", {"id": "other"})
    for route in [route for route in walk.routes if "teacher" in ALLOWED[route[0]]]:
        name, _, path = route
        response = walk.send(other, route)
        if name in NAMING or any(owned in path for owned in ("{learner}", "{class_id}", "{essay}")):
            assert response.status_code in (403, 404, 422), route
            if name in ("add_members", "import_roster"):
                assert not walk.send(other, route, class_id="other").is_success, route
            if route[1] != "delete":
                assert (own := walk.send(walk.made.teacher, route)).is_success, (route, own.text)
        else:
            assert not any(trace in response.text for trace in ("s0", '9a"', "Simulated Learner", walk.made.essay)), (
                route
            )
    other.post(f"{school.BANK}/teach-next", {"class_id": "9a"}, expect=404)
    assert other.get("/v1/learners")["items"] == []


def test_a_tutor_limited_to_another_bank_gets_nothing_of_this_one(api, walk):
    api.post("/v1/banks", {"id": "other", "language": "en"})
    tutor = api.as_role("tutor", banks=["other"])
    walk.bodies["start_session"] = {"bank": "words", "learner": "s0"}
    for route in [route for route in walk.routes if "tutor" in ALLOWED[route[0]]]:
        response = walk.send(tutor, route)
        if route[0] in walk.bodies or "{" in route[2]:
            assert response.status_code in (403, 404, 422), route
        else:
            assert not any(trace in response.text for trace in ("s0", '"words"', walk.made.essay)), route


def test_a_sessions_token_opens_no_other_session(api, walk):
    other = api.with_key(api.post("/v1/sessions", {"bank": "words", "learner": "s1"})["token"])
    assert [walk.send(other, route).status_code for route in walk.routes if "{session}" in route[2]] == [403, 403]


def test_the_worker_needs_its_token(api):
    worker = api.context.inference._http
    for headers in ({}, {"Authorization": f"Bearer {api.key}"}):
        assert worker.post("/infer", json={}, headers=headers).status_code == 401
