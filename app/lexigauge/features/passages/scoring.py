"""Judging a question's statements, answering it, and checking its key."""

from lexigauge.features.common.context import Context
from lexigauge.features.passages.accuracy import measured_accuracy
from lexigauge.features.passages.kind import KIND, SCOPE
from lexigauge.features.passages.schemas import Disagreement, Evidence, JudgedStatement, PassageScore, ScoreRequest
from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.korean.marks import marks_in
from lexigauge.ml.korean.stems import Stem, choose, holds_box, keyed_truth, read_stem, split_question
from lexigauge.ml.korean.text import require_korean, squeeze, without_option_number


def score_passage(context: Context, request: ScoreRequest) -> PassageScore:
    question, box, box_offset = _question_and_box(request)
    stem = read_stem(question, request.statements) if question else None
    _check_text(request, stem)
    accuracy = measured_accuracy(context)
    payload = {
        "passage": request.passage,
        "box": box,
        "question": question,
        "statements": request.statements,
    }
    judged = [
        JudgedStatement(
            probability=result["probability"],
            verdict=result["probability"] >= 0.5,
            evidence=_evidence(request.passage, result["evidence"]),
            box_evidence=_evidence(box, result["box_evidence"], box_offset),
        )
        for result in context.inference.call(KIND.name, SCOPE, accuracy.version, "score", payload)
    ]
    probabilities = [statement.probability for statement in judged]
    reason = _why_no_answer(request, stem, has_box=bool(box) or holds_box(request.passage))
    wanted = None if reason else stem.wants if stem and request.wanted is None else request.wanted
    return PassageScore(
        statements=judged,
        answer=None if wanted is None else choose(probabilities, wanted),
        wanted=wanted,
        reason=reason,
        warnings=_missing_marks([question, *request.statements], request.passage + box),
        disagreements=_disagreements(probabilities, request.key, wanted),
        accuracy=accuracy,
    )


def _question_and_box(request: ScoreRequest) -> tuple[str, str, int]:
    """The stem, the <보기>, and where that starts in the field that it came from."""
    question, box = (text if text and squeeze(text) else "" for text in (request.question, request.box))
    stem, pasted = split_question(question)
    return (stem, box, 0) if box else (stem, question[pasted], pasted.start)


def _check_text(request: ScoreRequest, stem: Stem | None) -> None:
    require_korean(request.passage, "passage")
    if stem:
        require_korean(request.question or "", "question")
    for index, statement in enumerate(request.statements):
        if not (
            text := without_option_number(statement) or (squeeze(statement) if stem and stem.other_subject else "")
        ):
            raise InvalidInputError(f"statements.{index} is empty; give Korean text")
        # Other kinds of question have options such as "㉠, ㉢", and deserve their reason rather than an error.
        if not (stem and stem.other_subject):
            require_korean(text, f"statements.{index}")


def _why_no_answer(request: ScoreRequest, stem: Stem | None, *, has_box: bool) -> str | None:
    if stem and stem.needs_box and not has_box:
        return "The question needs a <보기> that was not supplied; send its text as `box`."
    if request.wanted is not None:
        return None
    if stem is None:
        return "No question was given; send `question`, or `wanted` to ask for the true or the false option."
    if stem.other_subject:
        return f"The question is about {stem.other_subject}, not about whether statements are true."
    if stem.wants is None:
        return "The stem's ending does not say whether the true or the false option is wanted; send `wanted`."
    return None


def _evidence(text: str, spans: list[list[int]], offset: int = 0) -> list[Evidence]:
    return [Evidence(text=text[a:b], start=offset + a, end=offset + b) for a, b in spans]


def _missing_marks(referring: list[str], context: str) -> list[str]:
    present = marks_in(squeeze(context))
    missing = [mark for mark in marks_in(squeeze("\n".join(referring))) if mark not in present]
    return [f"The passage does not mark {', '.join(missing)}, so what they stand for is unknown."] if missing else []


def _disagreements(
    probabilities: list[float], key: int | list[bool] | None, wanted: bool | None
) -> list[Disagreement] | None:
    truth = None if key is None else keyed_truth(key, wanted, len(probabilities))
    if truth is None:
        return None
    answer = choose(probabilities, wanted) if isinstance(key, int) and wanted is not None else None
    found = []
    for index, (keyed, probability) in enumerate(zip(truth, probabilities, strict=True)):
        rival = index == answer != key
        if rival or keyed != (probability >= 0.5):
            message = f"The key makes this {str(keyed).lower()}; the model finds it {probability:.0%} likely to be true"
            message += ", and would choose it as the answer." if rival else "."
            found.append(Disagreement(statement=index, keyed=keyed, probability=probability, message=message))
    return found
