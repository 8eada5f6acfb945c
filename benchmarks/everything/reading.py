"""Predictions and coverage for a class, on English that the worker has not seen, beside the encoder alone."""

from itertools import cycle, islice
from types import SimpleNamespace

from benchmarks.essays.data import records
from benchmarks.everything.encoder import bare_encoder
from benchmarks.everything.inputs import new_class
from lexigauge.features.knowledge.kind import KnowledgeOptions
from lexigauge.features.reading.texts import read_text
from lexigauge.kit.lemmas import ranked_lemmas
from lexigauge.ml.encoders import best_device
from lexigauge.ml.word_prior.inputs import ENCODER, LAYERS
from lexigauge.ml.word_prior.prior import WordPrior

BANK = "/v1/banks/english"
CLASS_SIZE = 30


def measure(bench):
    class_id, prior = new_class(bench, CLASS_SIZE), WordPrior.load(best_device())
    compare = _comparer(bench, bare_encoder(ENCODER, max(LAYERS)))

    def rank(given):
        texts = [" ".join(given.words[at : at + 200]) for at in range(0, len(given.words), 200)]
        bench.api.post(f"{BANK}/text-ranking", {"class_id": class_id, "texts": texts})

    compare("predictions", 200, http=_predict(bench, class_id), python=lambda given: prior.difficulty(given.targets))
    compare(
        "coverage",
        2000,
        http=_cover(bench, class_id),
        page=lambda given: bench.form(f"/classes/{class_id}/text", text=given.text),
    )
    compare("rank texts", 2000, http=rank)


def measure_trained(bench):
    """One epoch is enough, since the weights do not change the time."""
    class_id = new_class(bench, CLASS_SIZE)
    bench.api.post(f"/v1/models/{bench.api.train('knowledge', 'english', epochs=1)['version']}/promote")
    compare = _comparer(bench, bare_encoder(KnowledgeOptions().settings("en").encoder))
    compare("predictions, trained", 200, http=_predict(bench, class_id))
    compare("coverage, trained", 2000, http=_cover(bench, class_id))


def _comparer(bench, encode):
    essays = [row["text"] for row in records("ellipse", ["dev"])]
    corpus = cycle(" ".join(essays[at] for at in bench.random.permutation(len(essays))).split())
    endings = iter(ranked_lemmas("en")[1000:])

    def make(size):
        """The corpus comes round again, so each text ends its sentences with a word of its own."""
        words = " ".join(islice(corpus, size)).replace(".", f" {next(endings)}.").split()[:size]
        text = " ".join(words)
        return SimpleNamespace(
            words=words, text=text, targets=[word.target for word in read_text(text, "en").occurrences]
        )

    def floor(given):
        encode(list({target.sentence for target in given.targets}))

    return lambda feature, usual, **interfaces: bench.compare(feature, usual, "words", floor, make, **interfaces)


def _predict(bench, class_id):
    learners = [f"{class_id}-{number}" for number in range(CLASS_SIZE)]

    def predict(given):
        targets = [{"word": each.word, "sentence": each.sentence, "start": each.start} for each in given.targets]
        bench.api.post(f"{BANK}/predictions", {"learners": learners, "targets": targets})

    return predict


def _cover(bench, class_id):
    return lambda given: bench.api.post(f"{BANK}/coverage", {"class_id": class_id, "text": given.text})
