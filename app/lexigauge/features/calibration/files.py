"""Calibrating a response file, with no database."""

from dataclasses import replace
from pathlib import Path

from lexigauge.features.banks.item_files import read_items
from lexigauge.features.calibration.answers import file_answers
from lexigauge.features.calibration.describing import describe_items, summarize
from lexigauge.features.calibration.engines import array_on_gpu, load_engine
from lexigauge.features.calibration.schemas import FileCalibration
from lexigauge.features.calibration.starts import chances
from lexigauge.features.responses.files import read_answer_file
from lexigauge.features.responses.marking import item_keys
from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.kit.tables import load_file
from lexigauge.psychometrics.calibration import CalibrationSettings, calibrate
from lexigauge.psychometrics.calibration.priors import Starts


def calibrate_file(
    path: Path | str,
    settings: CalibrationSettings | None = None,
    *,
    items: Path | str | None = None,
    engine: str = "em",
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> FileCalibration:
    """`items` names an item file, whose keys score the chosen options."""
    settings, estimator = settings or CalibrationSettings(), load_engine(engine)
    progress(0, "reading the file")
    keyed = read_items(*load_file(Path(items), encoding)).items if items else []
    keys = item_keys((item.id, item.options, item.answer) for item in keyed)
    answers = file_answers(read_answer_file(Path(path), keys, encoding=encoding))
    options = {item.id: item.options for item in keyed}
    chance = chances([options.get(item, []) for item in answers.item_ids])
    result = calibrate(
        answers,
        settings,
        starts=replace(Starts.unknown(len(chance)), chance=chance),
        engine=estimator,
        like=array_on_gpu(len(answers)),
        progress=part_of(progress, 0.3, 1),
    )
    estimates = (vector.tolist() for vector in (answers.lengths, result.abilities, result.ability_errors))
    learners = [
        {"learner": learner, "sitting": sitting, "answers": count, "theta": theta, "se": se}
        for (learner, sitting), count, theta, se in zip(answers.sitting_ids, *estimates, strict=True)
    ]
    summary = summarize(answers, result, settings, engine).model_dump()
    return FileCalibration.model_validate(summary | {"items": describe_items(answers, result), "learners": learners})
