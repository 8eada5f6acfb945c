"""On a small ranked Spanish bank, whose prior needs no encoder."""

import pytest

from lexigauge.kit.lemmas import ranked_lemmas
from tests.support.tiny_models import save_tiny_encoder

EASY = "El hombre va a la casa y no tiene tiempo."
MIDDLING = "El abogado de la empresa tiene una duda sobre el contrato."
HARD = "El 3 de mayo, Eustaquia zurció el jubón raído con parsimonia."
RANKS = range(100, 20_000, 500)
SIZES = {"weak": 1500, "middle": 5000, "strong": 16_000}


@pytest.fixture
def school(api):
    """Each learner knows the lemmas up to their size. Only the strong one knows the second sense of "banco"."""
    lemmas = ranked_lemmas("es")
    items = [f"r{rank},{lemmas[rank - 1]},Digo {lemmas[rank - 1]} hoy.,typical,{rank}" for rank in RANKS]
    items += ["bank,banco,Voy al banco.,typical,600", "shoal,banco,Vi un banco de peces.,atypical,600", "bare,,,,"]
    answers = [f"{name},r{rank},{int(rank <= size)}" for name, size in SIZES.items() for rank in RANKS]
    answers += [f"{name},bank,1\n{name},shoal,{int(name == 'strong')}" for name in SIZES]
    api.post("/v1/banks", {"id": "es", "language": "es"})
    api.upload("/v1/banks/es/items/import", "\n".join(["item,word,sentence,sense,rank", *items]))
    api.upload("/v1/banks/es/responses/import", "\n".join(["learner,item,correct", *answers]))
    api.post("/v1/classes", {"id": "c", "learners": list(SIZES), "names": ["Untested"]})
    return api


def coverage(api, text, expect=None, **audience):
    return api.post("/v1/banks/es/coverage", {"text": text, **audience}, expect)


def test_coverage_is_the_mean_prediction_with_names_and_numbers_known(school):
    result = coverage(school, HARD, learner="middle")
    words = ["El", "de", "mayo", "zurció", "el", "jubón", "raído", "con", "parsimonia"]
    body = {"learners": ["middle"], "targets": [{"word": word, "sentence": HARD} for word in words]}
    (known,) = school.post("/v1/banks/es/predictions", body)["probabilities"]
    assert (result["words"], result["names"], result["numbers"]) == (11, 1, 1)
    assert result["coverage"] == pytest.approx((sum(known) + 2) / 11, abs=1e-3)
    assert result["verdict"] == "too_hard"
    unknown = [HARD[word["start"] : word["end"]] for word in result["unknown_words"]]
    assert unknown == ["zurció", "jubón", "raído", "parsimonia"]
    assert len(result["preteach"]) == 4


def test_common_words_are_known_to_a_learner_of_thousands_of_lemmas(school):
    result = coverage(school, EASY, learner="middle")
    assert (result["verdict"], result["reaches_95"], result["unknown_words"]) == ("independent", True, [])


@pytest.mark.storage
def test_a_class_is_the_mean_of_its_tested_learners(school):
    result = coverage(school, MIDDLING, class_id="c")
    shares = {row["learner"]: row["coverage"] for row in result["learners"] if row["tested"]}
    assert len(result["learners"]) == 4
    assert shares["weak"] < shares["middle"] < shares["strong"]
    assert result["coverage"] == pytest.approx(sum(shares.values()) / 3, abs=1e-4)
    assert coverage(school, MIDDLING, learner=result["learners"][-1]["learner"])["tested"] is False


def test_a_text_of_numbers_and_one_of_20000_words(school):
    assert coverage(school, "1 2 3", learner="weak")["coverage"] == 1
    long = coverage(school, " ".join([EASY] * 2000), class_id="c")
    assert long["words"] == 20_000
    assert long["coverage"] == pytest.approx(coverage(school, EASY, class_id="c")["coverage"], abs=1e-4)


def test_texts_are_ranked_and_the_hardest_readable_one_recommended(school):
    def ranking(learner, texts):
        return school.post("/v1/banks/es/text-ranking", {"learner": learner, "texts": texts})

    result = ranking("strong", [HARD, EASY, MIDDLING])
    assert [text["index"] for text in result["texts"]] == [1, 2, 0]
    assert result["recommended"] == 2
    assert ranking("weak", [HARD])["recommended"] is None


@pytest.mark.storage
def test_teaching_needs_no_worker_and_finds_hidden_gaps(school):
    school.stop_worker()
    advice = school.post("/v1/banks/es/teach-next", {"learner": "middle", "limit": 3})
    assert [word["item"] for word in advice["words"]] == ["r5100", "r5600", "r6100"]
    assert [(gap["typical_item"], gap["item"]) for gap in advice["hidden_gaps"]] == [("bank", "shoal")]
    assert school.post("/v1/banks/es/teach-next", {"learner": "strong"})["hidden_gaps"] == []
    (gap,) = school.post("/v1/banks/es/teach-next", {"class_id": "c"})["hidden_gaps"]
    assert sorted(gap["learners"]) == ["middle", "weak"]


def test_a_trained_model_is_used_while_the_worker_is_up(school, tmp_path):
    answers = [f"extra{size},r{rank},{int(rank <= size)}" for size in range(2000, 16_000, 2000) for rank in RANKS]
    school.upload("/v1/banks/es/responses/import", "\n".join(["learner,item,correct", *answers]))
    school.train("knowledge", "es", encoder=save_tiny_encoder(tmp_path / "encoder", [EASY, HARD]))
    assert coverage(school, HARD, learner="weak")["source"] == "model"
    assert school.post("/v1/banks/es/teach-next", {"learner": "weak"})["source"] == "model"
    school.stop_worker()
    coverage(school, MIDDLING, 503, learner="weak")
    assert school.post("/v1/banks/es/teach-next", {"learner": "weak"})["source"] == "irt"


def test_bad_requests_and_other_peoples_learners(school):
    assert "either learner or class_id" in coverage(school, EASY, 422)["detail"]
    empty = school.post("/v1/banks/es/text-ranking", {"learner": "weak", "texts": [EASY, "..."]}, 422)
    assert empty["detail"].startswith("texts.1")
    coverage(school, "a " * 25_001, 413, learner="weak")
    teacher = school.as_role("teacher", teacher="other")
    coverage(teacher, EASY, 404, learner="weak")
    coverage(teacher, EASY, 404, class_id="c")
    coverage(school.as_role("tutor"), EASY, 403, class_id="c")


@pytest.mark.pretrained
def test_english_coverage_reads_the_sense_through_the_worker(api):
    api.post("/v1/banks", {"id": "en", "language": "en"})
    api.upload("/v1/banks/en/items/import", "item,rank\n" + "\n".join(f"r{rank},{rank}" for rank in RANKS))
    answers = "\n".join(f"ana,r{rank},{int(rank < 1200)}" for rank in RANKS)
    api.upload("/v1/banks/en/responses/import", "learner,item,correct\n" + answers)
    body = {"learner": "ana", "text": "Put it on the table. They voted to table the motion."}
    result = api.post("/v1/banks/en/coverage", body)
    assert [word["start"] for word in result["unknown_words"] if word["word"] == "table"] == [35]
    assert api.post("/v1/banks/en/coverage", body) == result
