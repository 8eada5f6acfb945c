"""Reports on a learner and on a class. The number of queries does not depend on the number of learners."""

from itertools import pairwise
from statistics import NormalDist, fmean, median

import sqlalchemy as sa

from lexigauge.features.banks.schemas import Bank
from lexigauge.features.classes.schemas import SchoolClass
from lexigauge.features.classes.service import members_of
from lexigauge.features.essays.writing import writing_scores
from lexigauge.features.knowledge.embeddings import embedding_abilities
from lexigauge.features.learners.schemas import Learner
from lexigauge.features.reports.schemas import (
    AbilityChange,
    ClassReport,
    ClassSummary,
    EmbeddingAbility,
    LearnerReport,
    SittingReport,
    Standing,
)
from lexigauge.features.sessions.abilities import Detail, ScoredSitting, load_history, results, score_history
from lexigauge.features.sessions.instruments import Instrument, load_instrument
from lexigauge.features.sessions.schemas import AbilityEstimate
from lexigauge.psychometrics.scoring import Ability
from lexigauge.psychometrics.sittings import change_between


def learner_report(connection: sa.Connection, bank: Bank, learner: Learner) -> LearnerReport:
    instrument = load_instrument(connection, bank)
    [standing], scored = _standings(connection, instrument, [learner], "all")
    sittings = scored.get(learner.pk, [])
    changes = {later: _change(earlier, later) for earlier, later in pairwise(results(sittings))}
    history = [
        SittingReport(
            started_at=sitting.started_at,
            answers=sitting.answers,
            ability=AbilityEstimate.model_validate(sitting.ability),
            vocabulary_size=sitting.size and instrument.describe_size(sitting.size),
            change=changes.get(sitting),
            set_aside=sitting.set_aside,
            provisional=sitting.provisional,
            doubts=list(sitting.doubts),
        )
        for sitting in sittings
    ]
    return LearnerReport(
        **dict(standing),
        bank=bank.id,
        calibration_version=instrument.scale.version_id,
        history=history,
        writing=writing_scores(connection, learner.pk),
    )


def class_report(connection: sa.Connection, bank: Bank, school_class: SchoolClass) -> ClassReport:
    instrument = load_instrument(connection, bank)
    standings, _ = _standings(connection, instrument, members_of(connection, school_class), "latest")
    tested = [standing for standing in standings if standing.sittings]
    return ClassReport(
        bank=bank.id,
        calibration_version=instrument.scale.version_id,
        class_id=school_class.id,
        name=school_class.name,
        simulated=school_class.simulated,
        provisional=instrument.scale.provisional or any(standing.provisional for standing in tested),
        summary=_summary(tested),
        learners=standings,
    )


def _standings(
    connection: sa.Connection, instrument: Instrument, learners: list[Learner], detail: Detail
) -> tuple[list[Standing], dict[int, list[ScoredSitting]]]:
    pks = [learner.pk for learner in learners]
    history = load_history(connection, instrument.bank, pks)
    scored, answers = score_history(instrument, history, detail), history.answers_of_learners()
    embeddings = embedding_abilities(connection, instrument.bank, pks)
    standings = [
        _standing(instrument, learner, scored.get(pk, []), answers.get(pk, 0), embeddings.get(pk))
        for learner, pk in zip(learners, pks, strict=True)
    ]
    return standings, scored


def _standing(
    instrument: Instrument, learner: Learner, sittings: list[ScoredSitting], answers: int, embedding: float | None
) -> Standing:
    scale, counted = instrument.scale, results(sittings)
    latest = counted[-1] if counted else None
    ability = latest.ability if latest else Ability(scale.prior_mean, scale.prior_sd)
    population = NormalDist(scale.population_mean, scale.population_sd)
    return Standing(
        learner=learner.id,
        name=learner.name,
        simulated=learner.simulated,
        answers=answers,
        sittings=len(sittings),
        last_tested_at=latest.started_at if latest else None,
        ability=AbilityEstimate.model_validate(ability),
        percentile=round(100 * population.cdf(ability.theta), 1) if latest else None,
        embedding_ability=None if embedding is None else EmbeddingAbility(score=embedding),
        vocabulary_size=instrument.describe_size(latest.size) if latest and latest.size else None,
        change=_change(counted[-2], counted[-1]) if len(counted) > 1 else None,
        growth=_change(counted[0], counted[-1]) if len(counted) > 1 else None,
        provisional=latest.provisional if latest else instrument.never_calibrated,
        doubts=list(latest.doubts) if latest else [],
    )


def _change(earlier: ScoredSitting, later: ScoredSitting) -> AbilityChange:
    return AbilityChange(since=earlier.started_at, **vars(change_between(earlier.alone, later.alone)))


def _summary(tested: list[Standing]) -> ClassSummary:
    sizes = [standing.vocabulary_size for standing in tested if standing.vocabulary_size]
    bands = [
        alike[0].model_copy(update={"known": round(fmean([band.known for band in alike]), 3)})
        for alike in zip(*(size.bands for size in sizes), strict=True)
    ]
    return ClassSummary(
        tested=len(tested),
        mean_theta=fmean(standing.ability.theta for standing in tested) if tested else None,
        median_vocabulary_size=round(median(size.estimate for size in sizes)) if sizes else None,
        bands=bands,
    )
