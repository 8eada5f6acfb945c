"""Leading a browser through every page. The name of each is yielded while it is on show."""

from lexigauge.features.common.paging import Page, every_page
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


def type_key(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def options_shown(page):
    """Each session shuffles them its own way, so tests choose by text."""
    return page.locator(".option span").all_text_contents()


def items_of(school, bank):
    listed = every_page(
        lambda page: Page(**school.get(f"/v1/banks/{bank}/items", **page.model_dump(exclude_none=True)))
    )
    return {item["id"]: item for item in listed}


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
    items = items_of(school, DEMO_BANK)
    for number in range(20):
        right = options_shown(page).index(items[page.locator("[name=item]").input_value()]["answer"])
        type_key(page, str(right + 1) if number % 2 else "0")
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
    school.put("/v1/retraining", {"kind": "calibration", "bank": DEMO_BANK, "every_hours": 168, "after_answers": 5000})
    school.upload("/v1/passages/import", f"passage\n{PASSAGE}\n")
    paths = {name: f"/admin/{name}" for name in ("learners", "banks", "jobs", "jobs/retraining", "models", "audit")}
    paths |= {f"stored-{name}": f"/{name}/stored" for name in ("essays", "passages")}
    paths |= {"stored-data": f"/admin/learners/{school.members[1]}"}
    paths |= {name: f"{bank}/{name}" for name in ("items", "check", "senses", "embeddings", "fairness")}
    paths |= {"bank": bank, "item": f"{bank}/items/{school.quarantined[0]}", "version": "/admin/models/1"}
    for name, path in paths.items():
        assert page.goto(path).ok, path
        for folded in page.locator(".card.more > summary").all():
            folded.click()
        yield name
    page.goto("/admin/keys")
    page.get_by_label("Whose key is it?").fill("A new teacher")
    press(page, "Make the key")
    yield "keys"
