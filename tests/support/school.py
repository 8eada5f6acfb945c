"""A small simulated school with something of everything, made through the API alone."""

from types import SimpleNamespace

from tests.essays import writers
from tests.support.simulated_words import WordBank, simulate_words
from tests.support.tiny_models import save_tiny_encoder

BANK = "/v1/banks/words"
WORLD = simulate_words(learners=12, words=90)
LEARNERS = [f"s{number}" for number in range(12)]


def save_encoder(folder):
    return save_tiny_encoder(folder, [*WORLD.sentences(), " ".join([*writers.PLAIN, *writers.ADVANCED])])


def enrol(api):
    """The bank `words`, the class `9a` and its learners' answers, a session, a link and an essay."""
    bank = WordBank(api, WORLD, None).create()
    api.upload(f"{BANK}/items/import", "item,options,answer\n" + "".join(f"i{n},yes|no,yes\n" for n in range(90)))
    bank.answer(range(12), range(60))
    teacher = api.as_role("teacher", teacher="owner")
    api.post("/v1/classes", {"id": "9a", "teacher": "owner", "learners": LEARNERS})
    api.patch("/v1/learners/s0", {"name": "Simulated Learner", "groups": {"first_language": "es"}})
    session = api.post("/v1/sessions", {"bank": "words", "learner": "s0", "max_items": 5})
    state = api.post(f"/v1/sessions/{session['id']}/answers", {"item": session["item"]["id"], "choice": 0})
    link = teacher.post(f"{BANK}/classes/9a/links", {})[0]
    essay = {"language": "pt", "learner": "s0", "written": "2025-03-14", "text": writers.early_and_late()[0]}
    return SimpleNamespace(
        teacher=teacher, session=session | state, link=link["token"], essay=api.post("/v1/essays", essay)["id"]
    )


def train(api, encoder):
    api.train("calibration", "words")
    api.train("knowledge", "words", encoder=encoder, epochs=2)
    writers.upload(api, writers.dated_essays(12))
    api.train("essay_order", encoder=encoder, language="pt")


def results(api):
    """What a user would miss if data or a model were lost."""
    return {
        "learners": [api.get(f"{BANK}/learners/{learner}/report") for learner in LEARNERS[:3]],
        "class": api.get(f"{BANK}/classes/9a/report"),
        "calibration": api.get(f"{BANK}/calibration"),
        "answers": api.request("GET", f"{BANK}/exports/responses", params={"learner": "s0"}).text,
        "predictions": WordBank(api, WORLD, None).ask(LEARNERS[:3], range(85, 90)),
        "order": api.post("/v1/essays/order", {"language": "pt", "essays": writers.early_and_late()}),
    }
