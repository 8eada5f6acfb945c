"""One request for a page: who asks, what they typed, and the ways to answer them."""

import hmac
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import UploadFile

from lexigauge.db.database import Database
from lexigauge.features.access.caller import Caller, Role
from lexigauge.features.common.context import Context
from lexigauge.features.common.dependencies import MAX_JSON_BYTES, UploadedFile
from lexigauge.features.common.problems import Problem
from lexigauge.kit.clock import now
from lexigauge.kit.errors import ForbiddenError, InvalidInputError, UnauthenticatedError
from lexigauge.kit.tokens import digest
from lexigauge.web import sign_ins
from lexigauge.web.rendering import render

SIGN_IN_COOKIE = "lexigauge"
_NOTICE_COOKIE = "lexigauge_notice"
_OWN_PATH = re.compile(r"/([a-z][\w/?&=%+.~-]*)?", re.ASCII)


def own_path(sent: str) -> str:
    """Empty if it could lead to another site."""
    return sent if _OWN_PATH.fullmatch(sent) else ""


class SignInNeededError(UnauthenticatedError):
    """Answered with the sign-in page."""


@dataclass
class Visit:
    request: Request
    visitor: Caller | None = None
    typed: dict[str, str] = field(default_factory=dict)
    files: dict[str, UploadedFile] = field(default_factory=dict)
    problem: Problem | None = None
    """Why the form that was sent was refused."""

    @property
    def context(self) -> Context:
        context: Context = self.request.app.state.context
        return context

    @property
    def database(self) -> Database:
        return self.context.database

    @property
    def caller(self) -> Caller:
        if self.visitor is None:
            raise SignInNeededError("you are not signed in")
        return self.visitor

    @cached_property
    def cookie(self) -> str:
        return self.request.cookies.get(SIGN_IN_COOKIE, "")

    @property
    def csrf_token(self) -> str:
        """Only a page that was sent to the cookie's holder can know it."""
        return digest(f"forms of {self.cookie}")

    @property
    def origin(self) -> str:
        """The address at which the browser sees this server."""
        behind_https = self.request.headers.get("x-forwarded-proto", "").startswith("https")
        return f"{'https' if behind_https else self.request.url.scheme}://{self.request.url.netloc}"

    @property
    def here(self) -> str:
        """The address to come back to: this page's, or that of the page whose form was sent. It may be empty."""
        if self.request.method != "GET":
            return own_path(self.typed.get("here", ""))
        path, query = self.request.scope["raw_path"].decode("latin-1"), self.request.url.query
        return f"{path}?{query}" if query else path

    def given(self, *names: str) -> dict[str, str]:
        """The fields that were filled in, so that the others take their defaults."""
        return {name: self.typed[name] for name in names if self.typed.get(name, "").strip()}

    def lines(self, name: str) -> list[str]:
        return [" ".join(line.split()) for line in self.typed.get(name, "").split("\n") if line.strip()]

    def file(self, name: str) -> UploadedFile:
        if name not in self.files:
            raise InvalidInputError("choose a file first")
        return self.files[name]

    def show(self, template: str, **values: Any) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, "")) if self.visitor else ""
        html = render(template, visit=self, typed=self.typed, notice=notice, **values)
        response = HTMLResponse(html, self.problem.status if self.problem else 200)
        if notice:
            response.delete_cookie(_NOTICE_COOKIE)
        return response

    def go(self, path: str, notice: str = "") -> Response:
        """The next page shows `notice` once."""
        response = RedirectResponse(path, 303)
        if notice:
            self.set_cookie(response, _NOTICE_COOKIE, quote(notice), 60)
        return response

    def set_cookie(self, response: Response, name: str, value: str, seconds: int | None = None) -> None:
        secure = self.origin.startswith("https:")
        response.set_cookie(name, value, max_age=seconds, secure=secure, httponly=True, samesite="lax")

    def identify(self) -> None:
        with self.database.read() as connection:
            try:
                self.visitor = sign_ins.signed_in(connection, self.cookie, now())
            except UnauthenticatedError as error:
                raise SignInNeededError(str(error)) from None

    async def read_form(self, *, most_files: int) -> None:
        async with self.request.form(max_files=most_files, max_part_size=MAX_JSON_BYTES) as form:
            for name, value in form.items():
                if not isinstance(value, UploadFile):
                    if "\0" in value:
                        raise InvalidInputError("text may not hold a NUL character")
                    self.typed[name] = value.replace("\r\n", "\n")
                elif value.filename:
                    # Browsers guess a media type badly, and the readers take a file's name in its place.
                    self.files[name] = UploadedFile(await value.read(), value.filename)

    def check_csrf(self) -> None:
        from_here = self.request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        sent = self.typed.get("csrf", "").encode(errors="replace")
        if not (from_here and self.cookie and hmac.compare_digest(sent, self.csrf_token.encode())):
            raise ForbiddenError("this form is out of date or came from another site; open its page again")


def _admit(*roles: Role, check_csrf: bool = True) -> Any:
    async def visit_in_role(request: Request) -> Visit:
        visit = request.state.visit = Visit(request)
        if roles:
            await run_in_threadpool(visit.identify)
            visit.caller.require(*roles)
        if request.method == "POST":
            await visit.read_form(most_files=1 if roles else 0)
            if check_csrf:
                visit.check_csrf()
        return visit

    return Depends(visit_in_role)


AdminVisit = Annotated[Visit, _admit("admin")]
StaffVisit = Annotated[Visit, _admit("admin", "teacher")]
StrangerVisit = Annotated[Visit, _admit()]
LearnerVisit = Annotated[Visit, _admit(check_csrf=False)]
"""No cookie counts: the secret is in the address, so another site cannot forge the request."""
