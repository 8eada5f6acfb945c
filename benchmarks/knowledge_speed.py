"""The `shared` recipe against `paper`, with one encoder and precision; then the service itself, over HTTP.

python -m benchmarks.knowledge_speed [recipes] [service]
"""

import sys
import tempfile
import time
from contextlib import suppress

import numpy as np

from benchmarks import lexcomspal2
from benchmarks.common import best_seconds, datasets, print_table
from lexigauge.kit.words import split_words
from lexigauge.ml.encoders import best_device, fast_dtype
from lexigauge.ml.learner_tokens import paper, recipes
from lexigauge.ml.learner_tokens.answers import Target
from lexigauge.ml.learner_tokens.fold_in import LearnerSpace
from lexigauge.ml.learner_tokens.settings import Settings
from tests.support.processes import live_service

LEARNERS = 30
PAPER_STEPS = 20
PAPER_WORDS = 25
"""The paper's cost is the same for every batch and word, so it is timed on a sample and scaled."""


def text_of(answers, words, tag=""):
    """Every word of consecutive sentences. A tag makes the sentences new to any cache."""
    sentences = list(dict.fromkeys(target.sentence for target in answers.targets))
    targets = []
    while len(targets) < words:
        sentence = f"{sentences[0]} {tag}{len(targets)}"
        targets += [Target(span.text, sentence, span.start, span.end) for span in split_words(sentence, "es")]
        sentences.append(sentences.pop(0))
    return targets[:words]


def paper_answers_per_second(answers):
    times = []

    def stop_soon(share, stage):
        times.append(time.perf_counter())
        if len(times) > PAPER_STEPS + 2:
            raise TimeoutError

    with suppress(TimeoutError):
        recipes.train(answers, Settings("es", recipe="paper"), best_device(), stop_soon)
    return PAPER_STEPS * paper.BATCH / (times[-1] - times[2])


def compare_recipes(answers):
    device, started = best_device(), []
    fitted = recipes.train(answers, Settings("es"), device, lambda *_: started.append(time.perf_counter()))
    # From the first sentence read to the end, with each answer counted once however many epochs go over it.
    shared_rate = len(answers) / (time.perf_counter() - started[0])
    paper_rate = paper_answers_per_second(answers)

    text, random = text_of(answers, 500), np.random.default_rng(0)
    vectors = random.choice(fitted.vectors, LEARNERS)

    def serve_shared():
        fitted.network.reader.forget()
        fitted.network.logits(vectors, text)

    classifier = paper.Classifier(Settings.encoder, device, fast_dtype(device)).eval()
    tokens = random.normal(size=(LEARNERS, classifier.marks.shape[1]))
    network = paper.PaperNetwork(Settings("es"), LearnerSpace(tokens.mean(axis=0), tokens[:1]), classifier)
    sample = text[:: len(text) // PAPER_WORDS]
    paper_seconds = best_seconds(lambda: network.logits(tokens, sample), 2) * len(text) / len(sample)
    shared_seconds = best_seconds(serve_shared)
    print_table(
        [f"{device.type}, {fast_dtype(device)}", "shared", "paper", "Ratio"],
        [
            [
                "Answers trained a second",
                f"{shared_rate:,.0f}",
                f"{paper_rate:.0f}",
                f"{shared_rate / paper_rate:.0f}x",
            ],
            [
                "30 x 500 words, s",
                f"{shared_seconds:.2f}",
                f"{paper_seconds:.0f}",
                f"{paper_seconds / shared_seconds:.0f}x",
            ],
        ],
    )


def time_service(answers):
    folder, bank, rows = datasets() / "vocabulary" / "lexcomspal2", "/v1/banks/es", []
    learners = [f"s{number + 1}" for number in range(answers.learners)]

    def measure(name, run, repeats=1):
        rows.append([name, f"{best_seconds(run, repeats):.3f}"])

    def ask(who, targets):
        body = {"learners": who, "targets": [dict(zip(Target._fields[:3], t, strict=False)) for t in targets]}
        return lambda: api.post(f"{bank}/predictions", body)

    with tempfile.TemporaryDirectory() as home, live_service(home) as api:
        api.post("/v1/banks", {"id": "es", "language": "es"})
        for name in ("items", "responses"):
            api.upload(f"{bank}/{name}/import", (folder / f"{name}.csv").read_bytes())
        measure("The whole job, from request to active version", lambda: api.train("knowledge", "es"))
        measure("First prediction, which loads the model", ask(learners[:1], text_of(answers, 1)))
        for words in (500, 5_000, 20_000):
            request = ask(learners, text_of(answers, words, f"{words}-"))
            measure(f"26 learners by {words:,} words, new text", request)
            measure(f"26 learners by {words:,} words, again", request, 2)
        given = (folder / "responses.csv").read_text().splitlines()[1::26][:25]
        api.upload(f"{bank}/responses/import", "\n".join(["learner,item,correct,rating", *(f"new{r}" for r in given)]))
        measure("A newcomer's first prediction, with fold-in", ask(["news1"], text_of(answers, 20, "new")))
        measure("The embedding analysis", lambda: api.get(f"{bank}/embeddings"), 2)
    print_table(["Over HTTP", "Seconds"], rows)


def main():
    answers, _ = lexcomspal2.load()
    for name in sys.argv[1:] or ["recipes", "service"]:
        {"recipes": compare_recipes, "service": time_service}[name](answers)


if __name__ == "__main__":
    main()
