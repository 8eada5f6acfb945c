"""The `paper` recipe (Ehara 2022): classify "[USRn] It was a difficult [TGT] period [/TGT] ." as known or not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from scipy.special import logit
from torch import nn

from lexigauge.kit.errors import TooLargeError
from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.ml.batching import padded, shuffled
from lexigauge.ml.encoders import autocast, fast_dtype, load_model, load_tokenizer, longest_input, require_encoder
from lexigauge.ml.learner_tokens.answers import Answers, Floats, Rows, Target
from lexigauge.ml.learner_tokens.fold_in import LearnerSpace, pair_logits
from lexigauge.ml.learner_tokens.network import Network, Run, Saved, answer_loss
from lexigauge.ml.learner_tokens.settings import Settings
from lexigauge.ml.training import Checkpoints, Schedule, fine_tune
from lexigauge.ml.word_states import CONTEXT_TOKENS, tokens_of

BATCH = 32
_MARKS = ["[TGT]", "[/TGT]"]
_EPOCHS = 3
_FEWEST_STEPS = 150
_LEARNING_RATE = 5e-5
_NEW_TOKEN_RATE = 2e-3
_MOST_LEARNERS = 20_000


class Classifier(nn.Module):
    """A sequence classifier whose added tokens have tables of their own, so that its files hold no learner."""

    def __init__(self, name: str, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.tokenizer = load_tokenizer(name)
        loader = transformers.AutoModelForSequenceClassification
        self.model = load_model(name, loader, num_labels=2, ignore_mismatched_sizes=True, dtype=dtype).to(device)
        require_encoder(name, self.tokenizer, self.model.config)
        self.words = self.model.get_input_embeddings().requires_grad_(False)
        self.marks = nn.Parameter(self._new_tokens(len(_MARKS), 1.0))
        self.learners = nn.Parameter(self._new_tokens(0, 0.0))
        self.tokenizer.add_tokens(_MARKS, special_tokens=True)
        self.first_added: int = self.tokenizer.convert_tokens_to_ids(_MARKS[0])

    def add_learners(self, count: int) -> Rows:
        """Add [USR1] and so on to the tokenizer, and give their ids."""
        names = [f"[USR{number + 1}]" for number in range(count)]
        self.tokenizer.add_tokens(names, special_tokens=True)
        self.learners = nn.Parameter(self._new_tokens(count, 0.01))
        return np.array(self.tokenizer.convert_tokens_to_ids(names))

    def _new_tokens(self, count: int, spread: float) -> torch.Tensor:
        table: torch.Tensor = self.words.weight[:5000].float()
        return table.mean(0) + spread * table.std(0) * torch.randn(count, table.shape[1], device=table.device)

    def marked(self, targets: Sequence[Target]) -> list[list[int]]:
        """Each target's tokens with the word marked; of a long sentence, the part around the word."""
        room = longest_input(self.tokenizer, self.model.config, CONTEXT_TOKENS) - 5
        sentences = list({target.sentence for target in targets})
        tokens = dict(zip(sentences, tokens_of(sentences, self.tokenizer), strict=True))
        texts = []
        for target in targets:
            ids, spans = tokens[target.sentence]
            first = sum(end <= target.start for _, end in spans)
            last = min(max(first, sum(start < target.end for start, _ in spans)), first + room)
            left = max(0, min(first - (room - last + first) // 2, len(ids) - room))
            word = [self.first_added, *ids[first:last], self.first_added + 1]
            texts.append([*ids[left:first], *word, *ids[last : left + room]])
        return texts

    def forward(self, learner_ids: Rows, texts: Sequence[list[int]], learners: torch.Tensor) -> torch.Tensor:
        opening, closing = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        sequences = [[opening, int(who), *text, closing] for who, text in zip(learner_ids, texts, strict=True)]
        inputs = padded(sequences, self.tokenizer.pad_token_id, self.marks.device)
        ids = inputs.pop("input_ids")
        is_added = ids >= self.first_added
        added = nn.functional.embedding((ids - self.first_added).clamp(min=0), torch.cat([self.marks, learners]))
        words = self.words(ids.masked_fill(is_added, 0))
        scores = self.model(
            inputs_embeds=torch.where(is_added[..., None], added.to(words.dtype), words), **inputs
        ).logits
        return torch.diff(scores.float())[:, 0]

    @torch.no_grad()
    def score(
        self, vectors: Floats, learner: Rows, target: Rows, targets: Sequence[Target], progress: Progress = no_progress
    ) -> Floats:
        """The logit of each pair, with `vectors` standing in the learners' rows."""
        texts = self.marked(targets)
        table = torch.tensor(vectors, dtype=torch.float32, device=self.marks.device)
        order = np.argsort(np.array([len(text) for text in texts])[target], kind="stable")
        logits = np.zeros(len(order), np.float32)
        for first in range(0, len(order), BATCH):
            progress(first / len(order), "scoring the words")
            rows = order[first : first + BATCH]
            with autocast(table.device):
                batch = self(self.first_added + len(_MARKS) + learner[rows], [texts[t] for t in target[rows]], table)
            logits[rows] = batch.cpu().numpy()
        return logits


@dataclass
class PaperNetwork(Network):
    settings: Settings
    space: LearnerSpace
    classifier: Classifier

    def logits(self, vectors: Floats, targets: Sequence[Target]) -> Floats:
        learner, target = np.indices((len(vectors), len(targets))).reshape(2, -1)
        return self.answer_logits(vectors, Answers.of(targets, learner, target, 0)).reshape(len(vectors), len(targets))

    def answer_logits(self, vectors: Floats, answers: Answers) -> Floats:
        """Whoever was folded in is predicted by the terms that placed them.

        Between its trained tokens the network is far from linear, so there it would contradict their answers.
        """
        folded_in = self.space.holds(vectors)[answers.learner]
        logits, own = np.zeros(len(answers), np.float32), answers[~folded_in]
        if len(own):
            logits[~folded_in] = self.classifier.score(vectors, own.learner, own.target, own.targets)
        if folded_in.any():
            used, target = np.unique(answers.target[folded_in], return_inverse=True)
            terms = self.terms([answers.targets[row] for row in used])
            others = replace(answers[folded_in], target=target)
            logits[folded_in] = pair_logits(self.space.coordinates_of(vectors), terms, others)
        return logits

    def terms(self, targets: Sequence[Target], progress: Progress = no_progress) -> Floats:
        """The network, made linear between learners one standard deviation either side of the mean."""
        ends = self.space.mean + np.array([[1], [-1]]) * self.space.basis
        end, target = np.indices((2, len(targets))).reshape(2, -1)
        above, below = self.classifier.score(ends, end, target, targets, progress).reshape(2, -1)
        return np.column_stack([(above + below) / 2, (above - below) / 2])

    def save(self, folder: Path) -> None:
        self.write(folder, {"marks": self.classifier.marks.detach().cpu().numpy()})
        self.classifier.model.save_pretrained(folder / "encoder")
        load_tokenizer(self.settings.encoder).save_pretrained(folder / "encoder")


def load(saved: Saved, device: torch.device) -> PaperNetwork:
    classifier = Classifier(str(saved.folder / "encoder"), device, fast_dtype(device)).eval()
    classifier.marks.data = torch.tensor(saved.arrays["marks"], device=device)
    return PaperNetwork(saved.settings, saved.space, classifier)


def train(
    answers: Answers,
    held_out: NDArray[np.bool_],
    settings: Settings,
    device: torch.device,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> Run:
    if answers.learners > _MOST_LEARNERS:
        raise TooLargeError(f'the "paper" recipe takes at most {_MOST_LEARNERS:,} learners; use "shared"')
    training, validation = answers[~held_out], answers[held_out]
    torch.manual_seed(settings.seed)
    classifier = Classifier(settings.encoder, device)
    learner_ids = classifier.add_learners(answers.learners)
    texts = classifier.marked(answers.targets)
    lengths = np.array([len(text) for text in texts])[training.target]

    def loss(rows: Rows) -> torch.Tensor:
        batch = training[rows]
        return answer_loss(
            classifier(learner_ids[batch.learner], [texts[t] for t in batch.target], classifier.learners), batch
        )

    def vectors() -> Floats:
        return classifier.learners.detach().cpu().numpy()

    def validation_logits() -> Floats:
        return classifier.score(vectors(), validation.learner, validation.target, answers.targets)

    schedule = Schedule(
        settings.epochs or max(_EPOCHS, min(20, _FEWEST_STEPS * BATCH // len(training))),
        settings.learning_rate or _LEARNING_RATE,
        rates={"learners": _NEW_TOKEN_RATE, "marks": _NEW_TOKEN_RATE},
        weight_decay=0,
        patience=3,
        seed=settings.seed,
    )

    def validate() -> float:
        return float(answer_loss(torch.from_numpy(validation_logits()), validation))

    history = fine_tune(
        classifier,
        partial(shuffled, lengths, BATCH),
        loss,
        validate,
        schedule,
        part_of(progress, 0, 0.9),
        checkpoints,
    )
    network = PaperNetwork(settings, _ability_line(vectors(), training), classifier)
    return Run(
        network, vectors(), network.terms(answers.targets, part_of(progress, 0.9, 1)), validation_logits(), history
    )


def _ability_line(vectors: Floats, answers: Answers) -> LearnerSpace:
    """Newcomers are placed on the line along which the trained tokens move with the share correct."""
    asked = np.bincount(answers.learner, minlength=answers.learners)
    ability = logit((np.bincount(answers.learner, answers.correct, answers.learners) + 1) / (asked + 2))
    standardised = (ability - ability.mean()) / max(ability.std(), 1e-6)
    return LearnerSpace(vectors.mean(axis=0), (standardised @ vectors / len(vectors))[None].astype(np.float32))
