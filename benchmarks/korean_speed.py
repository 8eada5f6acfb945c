"""A five-option question against whole-passage NLI: python -m benchmarks.korean_speed [time|accuracy]

`time` runs both in this process. The baseline is transformers in float32, once on the uncut passage (DeBERTa's relative
positions allow that) and once in overlapping windows of 512 tokens. `accuracy` asks the uncut passage of every
core question, in bfloat16 through the packed forward pass, since float32 takes half a minute a question.
"""

import sys
import time
from functools import partial

import numpy as np
import torch
import transformers

from benchmarks.common import print_table
from benchmarks.korean_data import CachedNli, Questions, auc, core_questions, margins, paired_difference
from lexigauge.kit.default_models import DEFAULT_NLI_MODEL
from lexigauge.ml.encoders import fast_dtype, load_model, load_tokenizer
from lexigauge.ml.passages.deberta import PackedDeberta
from lexigauge.ml.passages.judge import Judge
from lexigauge.ml.passages.reading import Passage

CPU = torch.device("cpu")


def load(dtype):
    model = load_model(DEFAULT_NLI_MODEL, transformers.AutoModelForSequenceClassification, dtype=dtype)
    return model.eval(), load_tokenizer(DEFAULT_NLI_MODEL)


def cpu_seconds(run, question):
    start = time.process_time()
    run(question)
    return time.process_time() - start


def time_questions():
    torch.set_num_threads(1)
    judge, (model, tokenizer) = Judge.pretrained(DEFAULT_NLI_MODEL, CPU), load(torch.float32)
    by_length = sorted(core_questions(), key=lambda question: len(question["passage"]))

    def shipped(question):
        passage = Passage(question["passage"])
        judge.probabilities([passage.claim(option, question["question"]) for option in question["options"]])

    @torch.inference_mode()
    def whole(question, **cutting):
        for option in question["options"]:
            encoded = tokenizer(question["passage"], option, **cutting)["input_ids"]
            for tokens in encoded if cutting else [encoded]:
                model(torch.tensor([tokens]))

    shipped(by_length[0])
    whole({"passage": "준비", "options": ["준비"]})
    windows = {"truncation": "only_first", "max_length": 512, "stride": 64, "return_overflowing_tokens": True}
    question = by_length[len(by_length) // 2]
    ways = {"Shipped": shipped, "Uncut": whole, "Windows": partial(whole, **windows)}
    rounds = [[cpu_seconds(way, question) for way in ways.values()] for _ in range(3)]
    least = np.min(rounds, axis=0)
    rows = [[name, f"{seconds:.2f}", f"{seconds / least[0]:.1f}"] for name, seconds in zip(ways, least, strict=True)]
    print_table([f"{len(question['passage'])} characters", "Seconds", "Ratio"], rows)


def whole_passage_nli():
    model, tokenizer = load(fast_dtype(CPU))
    packed = PackedDeberta(model, 2048)
    return lambda pairs: torch.cat([packed([tokenizer(*pair)["input_ids"]]) for pair in pairs]).float().numpy()


def compare_accuracy():
    exam = Questions(core_questions())
    pairs = [(question["passage"], option) for question in exam.questions for option in question["options"]]
    whole = margins(CachedNli("whole", whole_passage_nli)(pairs)).reshape(exam.truth.shape)
    ours = exam.support(CachedNli())
    figures = [
        (lambda scores, rows: auc(exam.truth[rows], scores[rows]), "AUC"),
        (lambda scores, rows: np.mean(exam.right(scores)[rows]), "Question accuracy"),
    ]
    rows = [[name, *paired_difference(measure, whole, ours, exam.groups)] for measure, name in figures]
    print_table([f"{len(ours)} questions", "Whole passage", "Shipped", "Difference"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["time", "accuracy"]:
        {"time": time_questions, "accuracy": compare_accuracy}[part]()
