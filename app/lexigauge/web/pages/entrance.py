"""Signing in and out."""

from fastapi import Response

from lexigauge.kit.clock import now
from lexigauge.kit.tokens import new_secret
from lexigauge.web import sign_ins
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import SIGN_IN_COOKIE, StaffVisit, StrangerVisit, own_path

router = page_router()


@router.get("/sign-in")
def sign_in_page(visit: StrangerVisit) -> Response:
    if visit.cookie:
        return visit.show("sign_in.html")
    # This cookie opens nothing. It is there for the form's CSRF token to be tied to.
    visit.cookie = new_secret(sign_ins.COOKIE_PREFIX)
    response = visit.show("sign_in.html")
    visit.set_cookie(response, SIGN_IN_COOKIE, visit.cookie)
    return response


@router.post("/sign-in")
@refused_on(sign_in_page)
def sign_in(visit: StrangerVisit, next: str = "") -> Response:
    with visit.database.write() as connection:
        secret = sign_ins.sign_in(connection, visit.typed.get("key", "").strip(), now())
        sign_ins.sign_out(connection, visit.cookie)
    response = visit.go(own_path(next) or "/")
    visit.set_cookie(response, SIGN_IN_COOKIE, secret, int(sign_ins.LIFETIME.total_seconds()))
    return response


@router.post("/sign-out")
def sign_out(visit: StaffVisit) -> Response:
    with visit.database.write() as connection:
        sign_ins.sign_out(connection, visit.cookie)
    response = visit.go("/sign-in")
    response.delete_cookie(SIGN_IN_COOKIE)
    return response
