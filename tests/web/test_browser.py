"""In a real Chromium."""

import csv
import re

import numpy as np
import openpyxl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.school import PATIENCE_MS, chromium, find_chromium, served
from tests.web.tour import items_of, options_shown, press, sign_in, tour, type_key
from tests.web.visitors import ESSAY

NAME = "<b>=1+1"
PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 800}


@pytest.fixture(autouse=True)
def _seeded_item_choice(monkeypatch):
    """Sessions make a generator of their own for each step."""
    generator = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=0: generator(seed))


@pytest.fixture(scope="module")
def new_page(school):
    """Each page has cookies of its own. A script's error, a breach of the policy or a foreign request fails."""
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    faults = []
    expect.set_options(timeout=PATIENCE_MS)
    with served(school.http.app) as address, chromium() as browser:

        def open_page(**options):
            page = browser.new_page(base_url=address, **options)
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", faults.append)
            page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
            page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
            return page

        yield open_page
    assert not faults


def test_a_teacher_makes_a_class_a_learner_takes_the_test_and_the_teacher_reads_the_result(new_page, school, tmp_path):
    teacher = new_page()
    sign_in(teacher, school.as_role("teacher").key)
    teacher.get_by_label("Name of the class").fill(" ")
    press(teacher, "Make the class")
    expect(teacher.get_by_role("alert")).to_have_text("A class needs a name.")
    teacher.goto("/essays")
    teacher.go_back()  # to the form, not to the browser's offer to send it again
    teacher.get_by_label("Name of the class").fill("Year 9")
    teacher.get_by_label("Learners' names").fill(f"{NAME}\n=1+1")
    press(teacher, "Make the class")
    teacher.get_by_label("Length").select_option("20")
    press(teacher, "Make 2 links")
    link = teacher.locator(".slips li", has_text=NAME).locator("code").inner_text()
    with teacher.expect_download() as download:
        teacher.get_by_role("button", name="Download CSV").click()
    assert [NAME, link] in csv.reader(download.value.path().read_text("utf-8-sig").splitlines())

    size = take_by_keyboard(new_page(viewport=PHONE), link, school)

    teacher.reload()  # must not send the form again, which would replace the links
    expect(teacher.get_by_role("heading", name="1 of 2 finished")).to_be_visible()
    press(teacher, "New link: =1+1")
    expect(teacher.locator(".slips strong")).to_have_text(["=1+1"])
    teacher.get_by_role("link", name="Results").click()
    expect(teacher.get_by_role("row", name=NAME).locator("strong")).to_have_text(size)
    with teacher.expect_download() as download:
        teacher.get_by_role("link", name="Download Excel").click()
    download.value.save_as(tmp_path / "results.xlsx")
    names = openpyxl.load_workbook(tmp_path / "results.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in names] == [(NAME, "s"), ("=1+1", "s")]
    teacher.get_by_role("link", name=NAME).click()
    expect(teacher.get_by_role("heading", level=1)).to_have_text(NAME)
    expect(teacher.locator("b")).to_have_count(0)


def take_by_keyboard(page, link, school):
    """As one who knows the commonest 5,000 words. Gives the size that they are told."""
    items = items_of(school, "english")
    page.goto(link)
    expect(page.locator(".who")).to_have_text(NAME)
    expect(page.get_by_role("button", name="Start")).to_be_focused()
    type_key(page, "Enter")
    for number in range(1, 21):
        item = items[page.locator("[name=item]").input_value()]
        options = options_shown(page)
        assert page.locator(".sentence mark").inner_text().lower() == item["word"].lower()
        if number == 8:
            page.locator(".option").first.dispatch_event("click", {"detail": 2})  # the rest of a double click
            page.reload()
            expect(page.get_by_role("heading", level=1)).to_have_text(re.compile("Question 8 of 20"))
            assert options_shown(page) == options
        chosen = options.index(item["answer"] if item["rank"] <= 5000 else "I don't know")
        if number == 1:
            expect(page.locator(".sentence")).to_be_focused()
            for _ in range(chosen + 1):
                page.keyboard.press("Tab")
        type_key(page, "Enter" if number == 1 else "12340"[chosen])
    expect(page.get_by_role("heading", name="Words to learn")).to_be_visible()
    size = page.locator(".total strong").inner_text()
    assert 3000 < int(size.replace(",", "")) < 9000
    return size


def test_an_admin_is_asked_before_an_essay_is_deleted_or_a_learner_erased(new_page, school):
    page, stored = new_page(), "/v1/learners/leaver/export"
    sign_in(page, school.key)
    page.goto("/essays/stored")
    file = f"learner,written,language,text\nleaver,2025-01-31,xx,{ESSAY}\n".encode()
    page.get_by_label("A file of essays").set_input_files({"name": "e.csv", "mimeType": "text/csv", "buffer": file})
    press(page, "Upload essays")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.get_by_role("button", name="Delete: the essay of leaver").click()
    page.goto("/admin/learners/leaver")
    assert asked == ["Delete this essay for good?"]
    assert len(school.get(stored)["essays"]) == 1
    page.get_by_role("button", name="Erase the learner").click()
    confirmation = page.get_by_label("cannot be undone")
    expect(confirmation).to_be_focused()
    confirmation.check()
    press(page, "Erase the learner")
    school.get(stored, 404)


def resize(page, size):
    page.set_viewport_size(size)
    expect(page.locator("html")).to_have_js_property("clientWidth", size["width"])


def test_every_page_is_accessible_and_fits_a_phone(new_page, school):
    page, axe, faults = new_page(viewport=DESKTOP), Axe(), []
    for name in tour(page, school):
        if name != "error":
            assert not page.get_by_role("alert").count(), name
        found = axe.run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
        faults += [(name, one["id"], one["nodes"][0]["html"]) for one in found]
        resize(page, PHONE)
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            faults.append((name, "is wider than a phone"))
        resize(page, DESKTOP)
    assert not faults
