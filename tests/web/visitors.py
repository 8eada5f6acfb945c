"""Using the pages over HTTP as a browser would, without one."""

import html
import re

from fastapi.testclient import TestClient

ESSAY = "Me gusta la playa porque voy con mi familia y nadamos todos los días."


class Visitor:
    """Has cookies of its own, and follows no redirect by itself."""

    def __init__(self, api, key=None, base_url="http://school.test"):
        self.http = TestClient(api.http.app, base_url, follow_redirects=False)
        self.csrf = field(self.get("/sign-in"), "csrf")
        if key:
            self.signed_in = self.post("/sign-in", key=key)
            self.csrf = field(self.get("/sign-in"), "csrf")

    def get(self, path, expect=200):
        return checked(self.http.get(path), expect)

    def post(self, path, expect=303, files=None, **fields):
        return checked(self.http.post(path, data={"csrf": self.csrf, **fields}, files=files), expect)

    def make_class(self, *names, name="Year 9"):
        """Gives its address."""
        return self.post("/classes", name=name, names="\r\n".join(names)).headers["location"].removesuffix("/links")

    def make_links(self, class_path, **fields):
        page = self.post(f"{class_path}/links", 200, **fields)
        return re.findall(r"<code>http://school.test(/t/[\w-]+)</code>", page.text)


def sign_in(http, key):
    """For a client of a real server. Gives the CSRF token of its forms."""
    checked(http.post("/sign-in", data={"csrf": field(http.get("/sign-in"), "csrf"), "key": key}), 303)
    return field(http.get("/sign-in"), "csrf")


def checked(response, expect):
    assert expect is None or response.status_code == expect, f"{response.status_code}: {text(response)[:2000]}"
    return response


def field(response, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', response.text)[1])


def text(response):
    """What a reader sees."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def take_test(api, link):
    """Answer "I don't know" to the end, and give the last page."""
    learner = Visitor(api)
    learner.post(link)
    while 'name="item"' in (page := learner.get(link)).text:
        learner.post(f"{link}/answers", item=field(page, "item"), choice="unknown")
    return page
