"""Putting essays in the order in which they were written."""

from itertools import pairwise

import numpy as np

from lexigauge.features.common.context import Context
from lexigauge.features.essays.changes import changes_between
from lexigauge.features.essays.schemas import EssayOrder, EssayProfile, OrderRequest, Step
from lexigauge.features.essays.scoring import find_scorer
from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.essay_order.corpus import Evidence, tidy
from lexigauge.ml.essay_order.ordering import order_probability
from lexigauge.ml.essay_order.style import Profile, looks_foreign, profile

TOSS_UP_BELOW = 0.6
ROUGH_BELOW_WORDS = 50


def order_essays(context: Context, request: OrderRequest) -> EssayOrder:
    """Stores nothing. Call it outside any transaction, since it waits for the worker."""
    language, texts = request.language, request.essays
    with context.database.read() as connection:
        scorer = find_scorer(connection, language)
    if scorer is None:
        raise InvalidInputError(
            f'language: there is no essay model for "{language}"; to train one, store dated or levelled essays '
            "(under Essays in the pages, or POST /v1/essays/import), then start an essay-order job (in the pages, or "
            f'POST /v1/jobs {{"kind": "essay_order", "options": {{"language": "{language}"}}}})'
        )
    scores = np.array(scorer.scores(context.inference, texts))
    # Ties go by the text, so that not even they depend on the order of the request.
    order = sorted(range(len(texts)), key=lambda index: (scores[index], tidy(texts[index])))
    profiles = [profile(text, language) for text in texts]
    steps = [
        Step(
            earlier=a,
            later=b,
            probability=(chance := order_probability(scores[[a, b]])),
            toss_up=chance < TOSS_UP_BELOW,
            changes=changes_between(profiles[a], profiles[b]),
        )
        for a, b in pairwise(order)
    ]
    probability = order_probability(scores[order])
    return EssayOrder(
        order=order,
        probability=probability,
        toss_up=any(step.toss_up for step in steps),
        summary=_doubts(request, profiles) + _summary(steps, probability, scorer.learned),
        scores=scores.tolist(),
        profiles=[EssayProfile.model_validate(one) for one in profiles],
        steps=steps,
        changes=changes_between(profiles[order[0]], profiles[order[-1]]),
        learned=scorer.learned,
        version=scorer.version,
    )


def _doubts(request: OrderRequest, profiles: list[Profile]) -> str:
    """A model's probabilities hold only for essays like those it learned from."""
    foreign = [str(number) for number, text in enumerate(request.essays, 1) if looks_foreign(text, request.language)]
    if foreign:
        return f'Do not trust this: essay {", ".join(foreign)} seems not to be in "{request.language}". '
    if any(one.length < ROUGH_BELOW_WORDS for one in profiles):
        return f"With an essay of under {ROUGH_BELOW_WORDS} words, this is only rough. "
    return ""


def _summary(steps: list[Step], probability: float, learned: Evidence) -> str:
    """Essays are numbered from 1 here, as a reader counts them."""
    chance = "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"
    close = [f"{step.earlier + 1} and {step.later + 1}" for step in steps if step.toss_up]
    if len(steps) > 1:
        order = ", ".join(str(index + 1) for index in (steps[0].earlier, *(step.later for step in steps)))
        summary = f"The likeliest order is {order}; the chance that all of it is right is {chance}."
        if close:
            summary += f" Near a toss-up: essays {'; '.join(close)}."
    elif close:
        summary = f"This is near a toss-up ({chance}): either essay could have come first."
    else:
        summary = f"Essay {steps[0].earlier + 1} probably came before essay {steps[0].later + 1} ({chance})."
    if learned == "level":
        summary += " This model learned level, not time: the chance is that of the later essay being the more advanced."
    return summary
