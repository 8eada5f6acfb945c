from datetime import date, timedelta
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from lexigauge.ml.essay_order import corpus, evaluation
from lexigauge.ml.essay_order.corpus import Essay
from lexigauge.ml.essay_order.ordering import order_probability, scores_from_logits
from lexigauge.ml.essay_order.style import profile, style_rates
from tests.essays import writers

SCORES = st.lists(st.floats(-30, 30), min_size=2, max_size=5).map(np.array)


def on_day(learner, day):
    return Essay("text", learner, date(2024, 1, 1) + timedelta(day))


def test_pairs_are_transitive_within_a_learner_and_never_from_one_day():
    pairs = corpus.time_pairs([on_day("a", 9), on_day("a", 1), on_day("a", 5), on_day("a", 5), on_day("b", 7)])
    assert set(zip(pairs.earlier, pairs.later, strict=True)) == {(1, 2), (1, 3), (1, 0), (2, 0), (3, 0)}


def test_a_diarist_gives_a_bounded_number_of_true_pairs():
    pairs = corpus.time_pairs([on_day("a", day) for day in range(2000)])
    assert 100 < len(pairs) <= 200
    assert (pairs.earlier < pairs.later).all()


def test_levels_pair_only_within_their_scale():
    essays = [Essay(f"{n}", level=n % 3, level_scale="CEFR" if n % 2 else "number") for n in range(30)]
    pairs = corpus.level_pairs(essays)
    assert len(pairs) > 10
    assert (pairs.earlier % 2 == pairs.later % 2).all()
    assert (pairs.earlier % 3 < pairs.later % 3).all()


def test_a_held_out_learner_stays_held_out_as_essays_arrive():
    first = writers.dated_essays(30)
    _, held = evaluation.hold_out(first)
    training, _ = evaluation.hold_out(writers.dated_essays(30, seed=1) + first)
    assert held
    assert not {essay.learner for essay in held} & {essay.learner for essay in training}


def test_one_seen_essay_rules_its_learner_out_of_a_comparison():
    essays = writers.dated_essays(2)
    assert evaluation.unseen_by(essays, {corpus.fingerprint(f" {essays[1].text}\n")}) == essays[3:]


@given(SCORES)
def test_the_probabilities_of_all_orders_sum_to_one_and_the_sorted_order_leads(scores):
    chances = [order_probability(np.array(order)) for order in permutations(scores)]
    assert sum(chances) == pytest.approx(1)
    assert order_probability(np.sort(scores)) == pytest.approx(max(chances))
    assert order_probability(scores[:2]) == pytest.approx(expit(scores[1] - scores[0]))


@given(SCORES)
def test_consistent_logits_give_back_their_scores(scores):
    assert scores_from_logits(scores[None] - scores[:, None]) == pytest.approx(scores - scores.mean(), abs=1e-9)


def test_a_profile_counts_words_and_sentences():
    found = profile("La casa es la casa. Es una madriguera de Ana.", "es")
    assert (found.length, found.sentence_length, found.word_variety) == (10, 5, 0.7)
    assert found.word_rarity == pytest.approx(1 / 7)
    assert profile("kaixo mundua", "eu").word_rarity is None


@given(st.text(max_size=60))
def test_any_text_has_finite_rates(text):
    assert np.isfinite(style_rates(text, "es")).all()
