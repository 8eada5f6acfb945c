"""Training and serving learner tokens, on the worker."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from lexigauge.features.knowledge.comparing import compare
from lexigauge.features.knowledge.schemas import Component, WordLoading
from lexigauge.features.knowledge.training_data import TrainingData, load_training_data
from lexigauge.features.knowledge.vectors import store_terms, store_vectors
from lexigauge.features.registry.kinds import ModelSource, Predictor, Trained, TrainingRun
from lexigauge.features.registry.promotion import decide
from lexigauge.features.sessions.abilities import current_abilities
from lexigauge.features.sessions.instruments import load_instrument
from lexigauge.kit.progress import part_of
from lexigauge.kit.words import unpack_words
from lexigauge.ml.encoders import best_device
from lexigauge.ml.learner_tokens import recipes
from lexigauge.ml.learner_tokens.answers import Floats, Target
from lexigauge.ml.training import Checkpoints

_MOST_STORED_VECTORS = 20_000
"""With the version, whose transaction must stay short. The rest are folded in when they are first asked for."""
_MOST_CORRELATED = 2_000
_WORDS_SHOWN = 10
_RANKED_SLOPE_SD = 0.05
"""Tight, since words that were chosen for their difficulty hide how much of it is due to rank."""


def train(run: TrainingRun) -> Trained:
    assert run.bank is not None
    with run.context.database.read() as connection:
        data = load_training_data(connection, run.bank, run.checkpoints)
        curve = load_instrument(connection, run.bank).rank_curve
    settings = run.options.settings(run.bank.language)
    if curve:  # Then a model of few answers agrees with the bank's vocabulary sizes.
        settings = replace(settings, rank_slope=curve.slope * curve.steepness, rank_slope_sd=_RANKED_SLOPE_SD)
    checkpoints = Checkpoints(run.checkpoints, run.save_checkpoints)
    progress = part_of(run.progress, 0.02, 0.9)
    fitted = recipes.train(data.answers[~data.kept_back], settings, best_device(), progress, checkpoints)
    fitted.network.save(run.output)

    run.progress(0.92, "comparing with the model in use")
    comparison = compare(fitted, run.active, data)
    lost_to_prior = not (run.active.version or decide(comparison, has_rival=True, must_beat=False).promote)
    space = fitted.network.space
    # The paper's tokens are kept as trained, since folding in only approximates them.
    vectors = fitted.vectors if settings.recipe == "paper" else space.fold_in(data.answers, fitted.terms)

    def write_rows(connection: sa.Connection, version_id: int) -> None:
        newest = slice(-_MOST_STORED_VECTORS, None)
        by_pk = dict(zip(data.learner_pks[newest].tolist(), vectors[newest], strict=True))
        store_vectors(connection, version_id, by_pk, data.stamps)
        store_terms(connection, version_id, data.words.item_pks, fitted.terms)

    return Trained(
        metrics={
            **fitted.metrics,
            "explained_variance": fitted.components.explained.tolist(),
            "irt_correlation": _irt_correlation(run, data, fitted.components.scores(vectors)[:, 0]),
        },
        details={
            "space": _lists(space),
            "components": _lists(fitted.components),
            "analysis": [component.model_dump() for component in _describe_components(fitted)],
            "keeps_back": bool(data.kept_back.any()),
            "lost_to_prior": lost_to_prior,
        },
        comparison=comparison,
        write_rows=write_rows,
    )


def load(source: ModelSource) -> Predictor:
    network = recipes.load(source.folder, best_device())

    def terms(payloads: list[Any]) -> list[Any]:
        """Requests that arrived together share one pass through the encoder."""
        requests = [_targets(payload) for payload in payloads]
        found = network.terms([target for targets in requests for target in targets])
        return np.split(found.astype(np.float64).round(5), np.cumsum([len(targets) for targets in requests])[:-1])

    def logits(payloads: list[Any]) -> list[Any]:
        return [network.logits(np.array(payload["vectors"]), _targets(payload)) for payload in payloads]

    return {"terms": terms, "logits": logits}


def _targets(payload: Any) -> list[Target]:
    return [Target(*word) for word in unpack_words(payload)]


def _irt_correlation(run: TrainingRun, data: TrainingData, scores: Floats) -> float | None:
    some = slice(None, None, 1 + len(scores) // _MOST_CORRELATED)
    pks = data.learner_pks[some].tolist()
    with run.context.database.read() as connection:
        abilities = current_abilities(connection, load_instrument(connection, data.words.bank), pks)
    thetas = np.array([abilities[pk].theta for pk in pks])
    return float(np.corrcoef(scores[some], thetas)[0, 1]) if thetas.std() > 0 and scores[some].std() > 0 else None


def _describe_components(fitted: recipes.Fitted) -> list[Component]:
    targets, loadings = list(fitted.loadings), np.array(list(fitted.loadings.values()))

    def first_words(column: Floats, sign: int) -> list[WordLoading]:
        words: dict[str, WordLoading] = {}
        for row in np.argsort(-sign * column)[: min(10 * _WORDS_SHOWN, len(column) // 2)]:
            word, sentence, *_ = targets[row]
            words.setdefault(
                word.lower(), WordLoading(word=word, sentence=sentence, loading=round(float(column[row]), 3))
            )
        return list(words.values())[:_WORDS_SHOWN]

    return [
        Component(explained_variance=float(share), highest=first_words(column, 1), lowest=first_words(column, -1))
        for share, column in zip(fitted.components.explained, loadings.T, strict=True)
    ]


def _lists(arrays: Any) -> dict[str, Any]:
    return {name: array.tolist() for name, array in asdict(arrays).items()}
