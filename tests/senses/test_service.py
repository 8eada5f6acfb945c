import pytest

from lexigauge.features.senses import service
from tests.senses.simulated import simulate_study
from tests.support.tiny_models import save_tiny_encoder

FRAMES = {"typical": "We saw the {} today .", "atypical": "They will {} it oddly ."}


def import_study(api, study, ranked=False):
    """Returns the items' sentences."""
    word_of = {atypical: typical for typical, atypical in study.pairs.tolist()}
    items, sentences = ["item,word,sentence,sense,rank"], []
    for column in range(study.correct.shape[1]):
        number, sense = word_of.get(column, column), "atypical" if column in word_of else "typical"
        word = f"w{chr(97 + number // 26)}{chr(97 + number % 26)}"
        sentences.append(FRAMES[sense].format(word))
        items.append(f"i{column},{word},{sentences[-1]},{sense},{2000 if ranked else ''}")
    answers = [
        f"l{row},i{column},{cell}" for row, cells in enumerate(study.correct) for column, cell in enumerate(cells)
    ]
    api.post("/v1/banks", {"id": "b", "language": "es"})
    api.upload("/v1/banks/b/items/import", "\n".join(items))
    api.upload("/v1/banks/b/responses/import", "\n".join(["learner,item,correct", *answers]))
    return sentences


@pytest.mark.storage
def test_the_analysis_gives_points_and_tests(api):
    import_study(api, simulate_study(planted=True, seed=0, learners=120, typical=30))
    analysis = api.get("/v1/banks/b/senses")
    assert [(pair["typical"]["item"], pair["atypical"]["item"]) for pair in analysis["pairs"]] == [
        (f"i{number}", f"i{30 + number}") for number in range(12)
    ]
    assert analysis["difficulty"]["higher"] == 12
    assert analysis["difficulty"]["p_value"] < 0.01
    assert analysis["held_out"] is None
    api.as_role("tutor").get("/v1/banks/b/senses", expect=403)


@pytest.mark.storage
def test_a_large_bank_is_fitted_again_only_when_its_answers_have_really_changed(api, monkeypatch):
    def analyse():
        return api.get("/v1/banks/b/senses")["pairs"][0]["typical"]["answers"]

    monkeypatch.setattr(service, "KEPT_ABOVE_ANSWERS", 1_000)
    import_study(api, simulate_study(planted=True, seed=0, learners=305, typical=12))
    assert analyse() == 305
    api.delete("/v1/learners/l0")
    assert analyse() == 305
    api.upload("/v1/banks/b/responses/import", "learner,item,correct\nnew,i0,1\nnewer,i0,0")
    assert analyse() == 306
    for number in range(1, 5):
        api.delete(f"/v1/learners/l{number}")
    assert analyse() == 302


def test_a_ranked_banks_expectation_of_harder_senses_is_not_reported_as_a_finding(api):
    import_study(api, simulate_study(planted=False, seed=0, learners=25, typical=30, paired=30), ranked=True)
    api.train("calibration", "b")
    assert api.get("/v1/banks/b/senses")["difficulty"]["p_value"] > 0.05


@pytest.mark.parametrize("planted", [True, False])
def test_the_job_compares_three_methods_on_a_held_out_block(api, tmp_path, planted):
    sentences = import_study(api, simulate_study(planted=planted, seed=1, learners=120, typical=30))
    api.train("senses", "b", encoder=save_tiny_encoder(tmp_path / "encoder", sentences))
    result = api.get("/v1/banks/b/senses")["held_out"]
    assert (result["held_out_learners"], result["held_out_answers"]) == (51, 51 * 12)
    loss = {method["method"]: method["log_loss"] for method in result["methods"]}
    assert loss["learner_tokens"] < loss["base_rate"]
    for difference in result["differences"]:
        if difference["against"] == "irt_typical":
            test = difference["log_loss"]
            assert (test["p_value"] < 0.01 and test["median_difference"] < 0) == planted


def test_banks_without_pairs_or_answers_get_a_reason(api):
    api.post("/v1/banks", {"id": "empty", "language": "en"})
    assert api.get("/v1/banks/empty/senses")["difficulty"] is None
    assert "no paired senses" in api.post("/v1/jobs", {"kind": "senses", "bank": "empty"}, expect=422)["detail"]

    import_study(api, simulate_study(planted=True, seed=0, learners=5, typical=12))
    assert api.get("/v1/banks/b/senses")["pairs_left_out"] == 12
    assert "20 answers" in api.train("senses", "b", expect="failed")["error"]
