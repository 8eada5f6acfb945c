"""The held-out-block comparison. Its result is the version's metrics: the models that it fits are not kept."""

from dataclasses import asdict

import numpy as np

from lexigauge.features.registry.kinds import ModelSource, Predictor, Trained, TrainingRun
from lexigauge.features.senses.service import PairedAnswers, load_paired_answers
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import part_of
from lexigauge.ml.encoders import best_device
from lexigauge.ml.learner_tokens import recipes
from lexigauge.ml.learner_tokens.answers import Answers, Target
from lexigauge.ml.training import Checkpoints
from lexigauge.psychometrics.calibration.settings import ENOUGH_ANSWERS
from lexigauge.psychometrics.ranks import Floats
from lexigauge.psychometrics.scoring import Mask
from lexigauge.psychometrics.senses import compare_methods, hold_out_block, irt_predictions


def train(run: TrainingRun) -> Trained:
    assert run.bank is not None
    with run.context.database.read() as connection:
        paired = load_paired_answers(connection, run.bank)
    if not len(paired.pairs):
        raise InvalidInputError(f"no pair of senses has {ENOUGH_ANSWERS} answers to each item yet; collect more")
    responses = paired.responses
    held_out = hold_out_block(responses, paired.pairs, run.options.held_out_share, run.options.seed)
    run.progress(0.02, "calibrating without the held-out answers")
    chances = irt_predictions(responses, paired.pairs, held_out)
    chances["learner_tokens"] = _token_predictions(run, run.bank.language, paired, held_out)
    scores, contrasts = compare_methods(responses, held_out, chances)
    return Trained(
        metrics={
            "pairs": len(paired.pairs),
            "learners": responses.shape[0],
            "held_out_learners": len(np.unique(responses.sitting[held_out])),
            "held_out_answers": int(held_out.sum()),
            "methods": [asdict(score) for score in scores],
            "differences": [asdict(contrast) for contrast in contrasts],
        }
    )


def _token_predictions(run: TrainingRun, language: str, paired: PairedAnswers, held_out: Mask) -> Floats:
    """Like the 2PL that it is compared with, it predicts right answers and has no term for guessing."""
    responses = paired.responses
    has_word = np.array([bool(item.word) for item in paired.items])
    targets = [Target.locate(item.word, item.sentence, item.start) for item in paired.items if item.word]
    answers = Answers.of(targets, responses.sitting, (has_word.cumsum() - 1)[responses.item], responses.right)
    fitted = recipes.train(
        answers[has_word[responses.item] & ~held_out],
        run.options.settings(language),
        best_device(),
        part_of(run.progress, 0.05, 0.98),
        Checkpoints(run.checkpoints, run.save_checkpoints),
    )
    return fitted.probabilities(answers.learner[held_out], answers.target[held_out]).astype(np.float64)


def load(source: ModelSource) -> Predictor:
    """An analysis serves no predictions."""
    return {}
