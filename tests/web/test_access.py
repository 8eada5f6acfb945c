"""Who may use which page."""

from datetime import timedelta

import pytest
import sqlalchemy as sa
from fastapi.routing import iter_route_contexts

from lexigauge.db.tables.sign_ins import sign_ins as sign_in_rows
from lexigauge.kit.clock import now
from lexigauge.kit.errors import UnauthenticatedError
from lexigauge.web import sign_ins
from lexigauge.web.routing import PageRoute
from tests.web.visitors import ESSAY, Visitor, field, text

ROUTES = {
    "anyone": "GET /sign-in, POST /sign-in",
    "link": "GET /t/{token}, POST /t/{token}, POST /t/{token}/answers",
    "staff": """GET /, POST /classes, GET /essays, POST /essays, GET /passages, POST /passages, POST /sign-out,
        GET /essays/stored, POST /essays/stored, GET /essays/stored/download""",
    "owner": """GET C, GET C/download, POST C/change, POST C/delete, GET C/text, POST C/text,
        GET C/members, POST C/members, POST C/members/remove, GET C/members/download,
        GET C/links, POST C/links, POST C/links/download, POST C/links/withdraw,
        GET C/learners/{learner}, POST C/learners/{learner}/essays, POST C/learners/{learner}/name,
        POST /essays/stored/delete""",
    "admin": """GET /admin/banks, POST /admin/banks, GET B, POST B/items, POST B/answers, GET B/download, GET B/check,
        GET B/senses, GET B/embeddings, GET B/fairness, GET B/items, GET B/items/{item}, POST B/items/{item}/decision,
        POST B/items/{item}/key, GET /admin/jobs, POST /admin/jobs, POST /admin/jobs/{job}/cancel, GET /admin/models,
        GET /admin/models/{version}, POST /admin/models/{version}/promote, POST /admin/models/rollback,
        GET /admin/keys, POST /admin/keys, POST /admin/keys/{key}/revoke, GET /admin/audit,
        POST B/title, POST B/items/{item}/text, POST B/items/{item}/delete,
        GET /admin/jobs/retraining, POST /admin/jobs/retraining, POST /admin/jobs/retraining/remove,
        GET /admin/learners, GET /admin/learners/{learner}, POST /admin/learners/{learner}/classes,
        POST /admin/learners/{learner}/export, POST /admin/learners/{learner}/erase,
        GET /passages/stored, POST /passages/stored, POST /passages/stored/synonyms, POST /passages/stored/delete""",
}
WHO = {
    tuple(route.replace(" C", " /classes/{class_id}").replace(" B", " /admin/banks/{bank}").split()): who
    for who, routes in ROUTES.items()
    for route in routes.split(",")
}


def test_the_walk_knows_every_page(api):
    routes = [one for one in iter_route_contexts(api.http.app.routes) if isinstance(one.original_route, PageRoute)]
    assert {(method, route.path) for route in routes for method in route.methods} == set(WHO)
    assert not {path for _, path in WHO} & set(api.get("/openapi.json")["paths"])


def test_every_page_refuses_whom_it_should(api, teacher, admin):
    room = teacher.make_class("Private Name")
    [link] = teacher.make_links(room)
    learner = api.get("/v1/learners")["items"][0]["id"]
    ids = {"class_id": room.split("/")[-1], "learner": learner, "bank": "words", "item": "i0", "token": "lgl_wrong"}
    ids |= {"job": "1", "version": "1", "key": api.get("/v1/keys")["items"][0]["id"]}
    stranger, other, tutor = Visitor(api), Visitor(api, api.as_role("teacher").key), Visitor(api)
    tutor_key = api.as_role("tutor").key
    tutor.post("/sign-in", 403, key=tutor_key)
    tutor.http.headers["Authorization"] = f"Bearer {tutor_key}"
    essay = api.post("/v1/essays", {"learner": learner, "language": "xx", "written": "2025-01-01", "text": ESSAY})["id"]
    audited = api.get("/v1/audit")

    for (method, pattern), who in WHO.items():

        def status(visitor, csrf=None, headers=None, method=method, pattern=pattern):
            form = {"csrf": visitor.csrf if csrf is None else csrf, "name": "x", "names": "x", "learner": learner}
            data = form | {"essay": essay, "confirmed": "on"} if method == "POST" else None
            response = visitor.http.request(method, pattern.format(**ids), data=data, headers=headers)
            assert response.headers["cache-control"] == "no-store"
            assert response.headers["referrer-policy"] == "no-referrer"
            assert "default-src 'none'" in response.headers["content-security-policy"]
            assert visitor in (teacher, admin) or "Private Name" not in response.text
            return "sign in" if response.headers.get("location", "").startswith("/sign-in") else response.status_code

        if who == "link":
            assert {status(visitor) for visitor in (stranger, tutor, other, admin)} == {401}, pattern
            continue
        if who != "anyone":
            assert status(stranger) == status(tutor) == "sign in", pattern
        if who in ("owner", "admin"):
            assert status(other) == (404 if who == "owner" else 403), pattern
        if method == "POST":
            assert status(admin, "") == status(admin, other.csrf) == 403, pattern
            assert status(admin, headers={"Sec-Fetch-Site": "same-site"}) == 403, pattern
        elif "{version}" not in pattern:
            assert status(admin if who == "admin" else teacher) == 200, pattern

    assert api.get("/v1/audit") == audited
    assert [(one["name"], one["size"]) for one in api.get("/v1/classes")["items"]] == [("Year 9", 1)]
    stranger.get(link)


def test_a_teacher_cannot_reach_a_learner_through_a_class_of_their_own(api, teacher):
    teacher.make_class("Private Name")
    learner = api.get("/v1/learners")["items"][0]["id"]
    other = Visitor(api, api.as_role("teacher").key)
    room = other.make_class("Own Name")
    other.get(f"{room}/learners/{learner}", 404)
    other.post(f"{room}/links", 404, learner=learner)


def test_a_key_that_is_limited_to_banks_is_limited_in_the_pages(api, teacher):
    api.post("/v1/banks", {"id": "own", "language": "es"})
    limited = Visitor(api, api.as_role("teacher", banks=["own"]).key)
    limited.get(f"{limited.make_class('A')}?bank=words", 404)


@pytest.mark.storage
def test_a_sign_in_ends_at_sign_out_with_its_key_and_by_itself(api):
    issued = api.post("/v1/keys", {"role": "teacher"})
    leaving, staying = Visitor(api, issued["key"]), Visitor(api, issued["key"])
    cookie = leaving.http.cookies["lexigauge"]
    leaving.post("/sign-out")
    with api.database.read() as connection:
        with pytest.raises(UnauthenticatedError):
            sign_ins.signed_in(connection, cookie, now())
        cookie = staying.http.cookies["lexigauge"]
        assert cookie not in str(connection.execute(sa.select(sign_in_rows)).all())
        assert sign_ins.signed_in(connection, cookie, now() + timedelta(hours=11)).id == issued["id"]
        with pytest.raises(UnauthenticatedError):
            sign_ins.signed_in(connection, cookie, now() + timedelta(hours=13))
    staying.get("/")
    api.delete(f"/v1/keys/{issued['id']}")
    staying.get("/", 303)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_is_out_of_reach_of_scripts_and_other_sites(api, scheme):
    visitor = Visitor(api, api.key, f"{scheme}://school.test")
    cookie = visitor.signed_in.headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Max-Age=43200"} <= set(cookie.split("; "))
    assert ("Secure" in cookie.split("; ")) == (scheme == "https")
    assert api.key not in cookie
    assert visitor.http.get("/v1/keys").status_code == 401


def test_signing_in_leads_back_to_the_page_but_never_to_another_site(api):
    visitor = Visitor(api)
    asked = visitor.get("/admin/jobs?limit=5", 303).headers["location"]
    assert visitor.post(asked, key=f" {api.key}\n").headers["location"] == "/admin/jobs?limit=5"
    for elsewhere in ("//other.test", "/%5Cother.test", "https://other.test"):
        assert Visitor(api).post(f"/sign-in?next={elsewhere}", key=api.key).headers["location"] == "/"


def test_a_wrong_key_is_told_so_and_not_shown_back(api):
    visitor = Visitor(api)
    page = visitor.post("/sign-in", 401, key="lgk_mistyped")
    assert "unknown or was revoked" in text(page)
    assert "lgk_mistyped" not in page.text
    assert field(page, "csrf") == visitor.csrf


def test_a_browser_gets_a_page_and_a_program_a_problem_for_an_unknown_address(api):
    html = {"Accept": "text/html"}
    assert api.http.get("/nowhere", headers=html).headers["content-type"].startswith("text/html")
    assert api.http.get("/v1/nowhere", headers=html).json()["status"] == 404
    assert api.http.get("/nowhere").json()["status"] == 404


@pytest.mark.parametrize("value", [None, " ", "\0", "-1", "9" * 5000, "[" * 5000], ids=lambda v: repr(v)[:8])
def test_no_form_fails_on_bad_input(api, teacher, admin, value):
    room = teacher.make_class("Ana")
    [link] = teacher.make_links(room)
    admin.post(link)
    ids = {"class_id": room.split("/")[-1], "learner": api.get("/v1/learners")["items"][0]["id"], "token": link[3:]}
    ids |= {"bank": "words", "item": "i0", "job": "1", "version": "1", "key": "1"}
    names = """name names teacher learner days max_items rows item choice text known_words language written passage
        statements key id date decision reason answer kind bank scope role find first by options_language order
        essay here class title word sentence options right rank every_hours after_answers after"""
    fields = {} if value is None else dict.fromkeys(names.split(), value)
    api.stop_worker()
    for method, pattern in WHO:
        if not pattern.endswith(("/sign-out", "}/delete")):
            short = {name: typed[:50] for name, typed in fields.items() if name != "bank"}
            sent = {"params": short} if method == "GET" else {"data": fields | {"csrf": admin.csrf}}
            assert admin.http.request(method, pattern.format(**ids), **sent).status_code != 500, pattern
