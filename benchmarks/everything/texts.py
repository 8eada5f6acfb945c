"""Ordering essays and judging statements, each beside its encoder alone."""

from benchmarks.essays.data import cows
from benchmarks.everything.encoder import bare_encoder
from benchmarks.korean_data import core_questions
from lexigauge.kit.default_models import DEFAULT_NLI_MODEL
from lexigauge.ml.encoders import best_device
from lexigauge.ml.essay_order import recipes
from lexigauge.ml.essay_order.description import shipped_models
from lexigauge.ml.passages.judge import Judge
from lexigauge.ml.passages.reading import Passage

# Inputs are of like length, so that ten times as many are ten times the work.
ESSAY_CHARACTERS = range(1300, 1500)
STATEMENT_CHARACTERS = range(40, 50)


def measure_essays(bench):
    model = recipes.load(shipped_models()["es"], best_device())
    alike = [essay.text for essay in cows("train") if len(essay.text) in ESSAY_CHARACTERS]
    unseen = (alike[at] for at in bench.random.permutation(len(alike)))
    bench.compare(
        "order essays",
        3,
        "essays",
        bare_encoder(model.settings.encoder, model.settings.layers),
        lambda size: [next(unseen) for _ in range(size)],
        http=lambda texts: bench.api.post("/v1/essays/order", {"language": "es", "essays": texts}),
        python=model.scores,
    )


def measure_passages(bench):
    """The floor reads the same pairs of premise and statement as the product does."""
    questions, judge = core_questions(), Judge.pretrained(DEFAULT_NLI_MODEL, best_device())
    encode = bare_encoder(DEFAULT_NLI_MODEL)

    passage = sorted((question["passage"] for question in questions), key=len)[len(questions) // 2]
    alike = [option for question in questions for option in question["options"] if len(option) in STATEMENT_CHARACTERS]

    def make(size):
        return passage, bench.random.choice(alike, size, replace=False).tolist()

    def claims(given):
        return list(map(Passage(given[0]).claim, given[1]))

    def floor(given):
        encode(*map(list, zip(*{pair for claim in claims(given) for pair in claim.views.values()}, strict=True)))

    bench.compare(
        "judge statements",
        2,
        "statements",
        floor,
        make,
        http=lambda given: bench.api.post("/v1/passages/score", {"passage": given[0], "statements": given[1]}),
        page=lambda given: bench.form("/passages", passage=given[0], statements="\n".join(given[1])),
        python=lambda given: judge.probabilities(claims(given)),
    )
