import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.encoders import load_model, load_tokenizer
from lexigauge.ml.passages import deberta, roberta
from lexigauge.ml.passages.calibration import Calibration
from lexigauge.ml.passages.nli import Entailment
from lexigauge.ml.passages.reading import Passage
from lexigauge.ml.passages.scores import classification_scores
from tests.support.korean import PASSAGE, STATEMENTS, save_tiny_nli

DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_biased_input": False,
    "position_buckets": 16,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
    "pooler_hidden_size": 32,
}
ROBERTA = {"type_vocab_size": 1, "max_position_embeddings": 514}


@pytest.mark.parametrize(("model_type", "config"), [("deberta-v2", DEBERTA_V3), ("xlm-roberta", ROBERTA), ("bert", {})])
def test_batched_logits_equal_those_of_transformers_one_by_one(tmp_path, model_type, config):
    name = save_tiny_nli(tmp_path, model_type, **config)
    model, tokenizer = load_model(name, transformers.AutoModelForSequenceClassification), load_tokenizer(name)
    assert deberta.is_supported(model) == (model_type == "deberta-v2")
    assert roberta.is_supported(model) == (model_type == "xlm-roberta")
    pairs = [(premise, statement) for premise in (PASSAGE, "수달", PASSAGE * 9, "수달") for statement in STATEMENTS]
    with torch.no_grad():
        expected = torch.cat([model(**tokenizer(*pair, truncation=True, return_tensors="pt")).logits for pair in pairs])
    np.testing.assert_allclose(Entailment(model, tokenizer)(pairs), expected.flip(1), atol=1e-4)


def test_a_model_without_an_entailment_label_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="not an NLI model"):
        Entailment.load(save_tiny_nli(tmp_path, labels=["sad", "happy"]), torch.device("cpu"))


def test_the_box_and_the_marked_span_reach_the_model():
    passage = Passage(PASSAGE, "<보기> 철수는 어젯밤 강가를 걸었다.")
    premise, statement = passage.claim("수달은 밤에 움직인다.", "㉠에 대한 설명으로 옳은 것은?").views["covering"]
    assert "강가를 걸었다" in premise
    assert "생태 통로를 만들" in premise
    assert statement.startswith("생태 통로의 경우,")


PIECES = [
    "수달",
    "은",
    "이다",
    "않",
    "지 ",
    "없다",
    "수 ",
    "안 ",
    "아니다",
    "므로",
    "높",
    "겠군",
    "㉠",
    "[A]",
    *"(). '\n😀1",
]
JUMBLE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


@given(JUMBLE, JUMBLE, JUMBLE)
def test_any_jumble_gets_evidence_from_its_passage(text, statement, stem):
    passage = Passage("수달" + text)
    claim = passage.claim("물" + statement, stem + "에 대한 설명은?")
    assert set() < set(claim.evidence) <= set(range(len(passage.sentences)))


def test_calibration_recovers_the_curve_whatever_the_share_of_true_statements():
    chance = np.random.default_rng(0)
    truth = chance.random(20_000) < 0.8
    fitted = Calibration.fit(chance.normal(np.where(truth, 2, 0)), truth)
    assert (fitted.slope, fitted.intercept) == pytest.approx((2, -2), abs=0.1)


def test_scores_follow_the_papers_formulas():
    scores = classification_scores(list("aabbcc"), [1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 1, 0])
    names = ("precision", "recall", "f1", "gap", "always_true_f1")
    assert [scores[name] for name in names] == pytest.approx([1 / 2, 2 / 3, 4 / 7, 1 / 6, 2 / 3])
