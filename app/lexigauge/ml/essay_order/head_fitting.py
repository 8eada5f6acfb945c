"""Fitting the head: two ridge regressions, mixed and calibrated on pairs of learners that neither has seen.

One regression predicts an essay's place in its learner's history, the other its level. Each has an offset per
prompt and per learner, which soaks up what topic and personal habit explain and is then thrown away. They are
solved in the dual (Rasmussen and Williams 2006, ch. 2), as there are far fewer essays than features.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy.linalg
import scipy.optimize
import scipy.sparse
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import Ridge

from lexigauge.kit.progress import Progress, no_progress
from lexigauge.ml.essay_order import corpus
from lexigauge.ml.essay_order.corpus import Essay, Floats, Pairs, Rows
from lexigauge.ml.essay_order.features import Blocks
from lexigauge.ml.essay_order.head import Head, bent
from lexigauge.ml.essay_order.ordering import log_losses
from lexigauge.ml.essay_order.scaling import Scaling, inner_products, total_variance

Kernel = NDArray[np.float32]
Shares = Mapping[str, float]

SHARES: Sequence[Shares] = (
    {"states": 0.55, "style": 0.03, "words": 0.18, "shapes": 0.15, "letters": 0.09},
    {"states": 0.4, "style": 0.3, "words": 0.1, "shapes": 0.1, "letters": 0.1},
)
"""Candidates for each block's share of the prior variance."""

_PENALTIES = (0.7, 2.0)
_BENDS = (0.0, 0.15, 0.3, 0.45)
_FOLDS = 5
_TOPIC_PENALTY = 0.1
_TOPIC_SHARE = 2 / 3
"""Of the effect of topic that is removed. The noise that this adds within one prompt grows with its square."""
_PROMPT_VARIANCE = 10.0
_LEARNER_VARIANCE_OF_TIME = 30.0
_LEARNER_VARIANCE_OF_LEVEL = 10.0
_LEARNER_ON_PROMPT_VARIANCE = 0.5
"""Of an offset for one learner's essays on one prompt. It makes pairs on one prompt count for more than others."""


@dataclass(frozen=True)
class _Regression:
    target: Floats
    """NaN for an essay that it cannot learn from."""
    offsets: Sequence[tuple[Rows, float]] = ()
    """Groups of essays that share an offset, and the prior variance of those offsets."""

    def solve(self, kernel: Kernel, penalty: float, usable: NDArray[np.bool_]) -> Floats:
        """A weight per essay, such that `kernel @ weights` is the prediction without its offsets."""
        rows = np.flatnonzero(usable & ~np.isnan(self.target))
        weights = np.zeros(len(kernel))
        if len(rows):
            system = kernel[np.ix_(rows, rows)]
            for groups, variance in self.offsets:
                system += np.float32(variance) * (groups[rows, None] == groups[rows])
            system[np.diag_indices(len(rows))] += penalty
            factor = scipy.linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)
            weights[rows] = scipy.linalg.cho_solve(factor, self.target[rows].astype(np.float32), check_finite=False)
        return weights

    def out_of_fold(self, kernel: Kernel, penalty: float, fold_of: Rows) -> Floats:
        weights = np.column_stack([self.solve(kernel, penalty, fold_of != fold) for fold in range(_FOLDS)])
        return np.asarray((kernel @ weights.astype(np.float32))[np.arange(len(kernel)), fold_of], dtype=np.float64)


def fit_head(
    essays: Sequence[Essay], blocks: Blocks, progress: Progress = no_progress, candidates: Sequence[Shares] = SHARES
) -> Head:
    """Choose among the candidates by cross-validation over learners, then fit on all the essays."""
    scalings = {name: Scaling.fit(blocks[name]) for name in candidates[0]}
    scaled = {name: scaling.apply(blocks[name]) for name, scaling in scalings.items()}
    products = {name: inner_products(matrix) for name, matrix in scaled.items()}
    variances = {name: total_variance(matrix) for name, matrix in products.items()}

    def kernel_of(shares: Shares) -> Kernel:
        return np.asarray(sum(np.float32(share / variances[name]) * products[name] for name, share in shares.items()))

    prompts, levels = corpus.codes([essay.prompt for essay in essays]), corpus.standard_levels(essays)
    regressions = _regressions(essays, prompts, levels)
    pairs, fold_of = corpus.best_pairs(essays), corpus.folds(essays, _FOLDS, "head")
    trials: list[tuple[float, Shares, float, Floats, Floats]] = []
    for shares, penalty in product(candidates, _PENALTIES):
        progress(len(trials) / (len(candidates) * len(_PENALTIES)), "cross-validating")
        kernel = kernel_of(shares)
        unseen = np.column_stack([regression.out_of_fold(kernel, penalty, fold_of) for regression in regressions])
        loss, mix = calibrate(unseen[pairs.later] - unseen[pairs.earlier], len(essays))
        trials.append((loss, shares, penalty, mix, unseen @ mix))
    _, shares, penalty, mix, scores = min(trials, key=lambda trial: trial[0])

    kernel, everything = kernel_of(shares), np.ones(len(essays), dtype=bool)
    topic = _Regression(_TOPIC_SHARE * _topic_effects(scores, prompts, levels))
    scores = scores - topic.out_of_fold(kernel, _TOPIC_PENALTY, fold_of)
    dual = np.column_stack([regression.solve(kernel, penalty, everything) for regression in regressions]) @ mix
    dual -= topic.solve(kernel, _TOPIC_PENALTY, everything)

    spread = float(scores.std()) or 1.0
    weights = {name: scaled[name].T @ dual * shares[name] / variances[name] / spread for name in scaled}
    return Head(
        scalings,
        {name: values.astype(np.float32) for name, values in weights.items()},
        -float(kernel.mean(axis=0, dtype=np.float64) @ dual) / spread,
        *_bend_and_scale((scores - scores.mean()) / spread, pairs),
    )


def _regressions(essays: Sequence[Essay], prompts: Rows, levels: Floats) -> list[_Regression]:
    authors = corpus.codes([essay.author for essay in essays])
    by_prompt = (prompts, _PROMPT_VARIANCE)
    by_both = (corpus.codes([(essay.author, essay.prompt) for essay in essays]), _LEARNER_ON_PROMPT_VARIANCE)
    # An offset for a writer of one essay would only be noise, and so a much heavier penalty.
    by_learner = [(authors, _LEARNER_VARIANCE_OF_LEVEL), by_both] if corpus.dated_rows(essays) else []
    return [
        _Regression(corpus.time_steps(essays), [by_prompt, (authors, _LEARNER_VARIANCE_OF_TIME), by_both]),
        _Regression(levels, [by_prompt, *by_learner]),
    ]


def _topic_effects(scores: Floats, prompts: Rows, levels: Floats) -> Floats:
    """How much each essay's prompt raises the score among writers of one level; NaN where that cannot be told.

    Offsets keep topic from being learned, yet a story still draws past tenses from anyone. Subtracting what the
    features can predict of this effect lets essays compare across prompts without the prompt being known.
    """
    known = ~np.isnan(levels)
    if len(np.unique(prompts[known])) < 2:
        return np.full(len(scores), np.nan)
    indicators = scipy.sparse.eye_array(prompts.max() + 1, format="csr")[prompts]
    # The level's column is enlarged to escape the penalty: what level can explain is not put down to the prompt.
    columns = scipy.sparse.hstack([indicators[known], 100 * levels[known, None]])
    effects = Ridge(alpha=10, tol=1e-10).fit(columns, scores[known]).coef_[prompts]
    return np.asarray(effects - effects.mean())


def _bend_and_scale(scores: Floats, pairs: Pairs) -> tuple[float, float]:
    trials = []
    for bend in _BENDS:
        values = bent(scores, bend)[:, None]
        loss, (scale,) = calibrate(values[pairs.later] - values[pairs.earlier], len(scores))
        trials.append((loss, bend, float(scale)))
    return min(trials)[1:]


def calibrate(margins: Floats, essay_count: int) -> tuple[float, Floats]:
    """The loss and the weights, none negative, that best turn columns of unseen margins into log odds.

    A standard normal prior keeps few pairs from making a model sure, and many pairs count as no more than the
    essays behind them.
    """
    sizes = np.sqrt(np.mean(margins**2, axis=0))
    factors = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 1e-6)
    standard, evidence = margins * factors, min(len(margins), essay_count)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = standard @ weights
        slope = weights - evidence * (expit(-logits) @ standard) / len(standard)
        return float(evidence * log_losses(logits).mean() + weights @ weights / 2), slope

    best = scipy.optimize.minimize(loss, np.zeros(len(sizes)), jac=True, bounds=[(0, None)] * len(sizes))
    return float(best.fun), best.x * factors
