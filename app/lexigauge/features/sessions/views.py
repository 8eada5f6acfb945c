"""What a caller is told of a session."""

from typing import cast

from lexigauge.features.sessions.live import LiveSession
from lexigauge.features.sessions.schemas import (
    AbilityEstimate,
    Decision,
    SessionResult,
    SessionState,
    ShownItem,
    StopReason,
    WordToLearn,
)
from lexigauge.psychometrics.outcomes import Outcome
from lexigauge.psychometrics.scoring import Ability
from lexigauge.psychometrics.stopping import probability_above

_MOST_WORDS_TO_LEARN = 20


def state_of(session: LiveSession, ability: Ability, *, with_meanings: bool) -> SessionState:
    item = None
    if pending := session.pending:
        options = [pending.options[index] for index in session.option_order(pending)]
        item = ShownItem(
            id=pending.id, word=pending.word, sentence=pending.sentence, start=pending.start, options=options
        )
    return SessionState(
        id=session.id,
        state="active" if item else "finished",
        item=item,
        ability=AbilityEstimate(theta=ability.theta, se=ability.se),
        answered=len(session.given),
        max_items=session.rules.max_items,
        seconds_per_item=session.rules.seconds_per_item,
        provisional=session.instrument.never_calibrated or session.instrument.provisional(session.answers()).item(),
        stop_reason=None if item else cast(StopReason, session.stop.name.lower()),
        result=None if item else _result(session, with_meanings),
    )


def _result(session: LiveSession, with_meanings: bool) -> SessionResult:
    instrument, answers = session.instrument, session.answers()
    size = decision = None
    if instrument.size_model:
        size = instrument.describe_size(instrument.size_model.sizes(answers, session.log_prior())[0])
    if (cut_score := session.rules.cut_score) is not None:
        above = probability_above(cut_score, instrument.model.grid, session.weights()).item()
        decision = Decision(cut_score=cut_score, passed=above >= 0.5, probability_above=above)
    missed = answers.position[answers.outcome != Outcome.RIGHT]
    easiest_first = [instrument.items[index] for index in missed[instrument.model.items.difficulty[missed].argsort()]]
    words = [
        WordToLearn(
            word=item.word, sentence=item.sentence, start=item.start, meaning=item.answer if with_meanings else None
        )
        for item in easiest_first
        if item.word
    ]
    return SessionResult(vocabulary_size=size, decision=decision, words_to_learn=words[:_MOST_WORDS_TO_LEARN])
