"""Leading a browser through every page. The name of each is yielded while it is on show."""

from lexigauge.features.learners.simulated import DEMO_BANK
from tests.essays import writers

TEXT = (
    "The planes circle the airport until the fog lifts. Below them, a weary and somewhat querulous crowd "
    "waits by the gates, while the airline offers its perfunctory apologies."
)
PASSAGE = "수달은 주로 밤에 움직인다. 한때는 도시에서 볼 수 없었다. 하천의 물이 맑아지자 수달이 도심으로 돌아왔다."
OPTIONS = "수달은 주로 낮에 활동한다.\n수질이 좋아져서 수달이 돌아왔다."


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def sign_in(page, key):
    page.goto("/sign-in")
    page.get_by_label("Your key").fill(key)
    press(page, "Sign in")


def tour(page, school):
    page.goto("/sign-in")
    yield "sign-in"
    sign_in(page, school.key)
    yield "classes"
    yield from _teaching(page, school)
    yield from _pasting(page)
    yield from _administering(page, school)


def _teaching(page, school):
    room = f"/classes/{school.demo_class}"
    for name, path in {"class": room, "members": f"{room}/members", "links-none": f"{room}/links"}.items():
        page.goto(path)
        yield name
    page.get_by_label("Length").select_option("20")
    press(page, "Make 16 links")
    yield "links-issued"
    page.goto(page.locator(".slips code").last.inner_text())
    yield "test-start"
    press(page, "Start")
    yield "test-question"
    for number in range(20):
        with page.expect_navigation():
            page.keyboard.press("1" if number % 2 else "0")
    yield "test-result"
    page.goto(f"{room}/links")
    yield "links"
    page.goto(f"{room}/text")
    page.get_by_label("The text").fill(TEXT)
    press(page, "Check the text")
    yield "text"
    for month, words in ((1, writers.PLAIN), (5, writers.PLAIN + writers.ADVANCED), (9, writers.ADVANCED)):
        essay = {"language": "pt", "text": " ".join(words * 2), "written": f"2025-0{month}-01"}
        school.post("/v1/essays", essay | {"learner": school.members[1]})
    page.goto(f"{room}/learners/{school.members[1]}")
    page.get_by_role("img", name="Writing score over 3 essays").wait_for()
    yield "learner"
    page.goto("/t/unknown")
    yield "error"


def _pasting(page):
    page.goto("/essays")
    page.get_by_label("Essay A").fill(" ".join(writers.ADVANCED * 3))
    page.get_by_label("Essay B").fill(" ".join(writers.PLAIN * 2))
    page.get_by_label("Language").fill("pt")
    press(page, "Compare")
    yield "essays"
    page.goto("/passages")
    page.get_by_label("The passage").fill(PASSAGE)
    page.locator("[name=question]").fill("윗글의 내용과 일치하는 것은?")
    page.get_by_label("The options").fill(OPTIONS)
    press(page, "Find the evidence")
    yield "passage"


def _administering(page, school):
    bank = f"/admin/banks/{DEMO_BANK}"
    paths = {name: f"/admin/{name}" for name in ("banks", "jobs", "models", "audit")}
    paths |= {name: f"{bank}/{name}" for name in ("items", "check", "senses", "embeddings", "fairness")}
    paths |= {"bank": bank, "item": f"{bank}/items/{school.quarantined[0]}", "version": "/admin/models/1"}
    for name, path in paths.items():
        assert page.goto(path).ok, path
        yield name
    page.goto("/admin/keys")
    page.get_by_label("Whose key is it?").fill("A new teacher")
    press(page, "Make the key")
    yield "keys"
