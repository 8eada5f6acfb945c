import sqlalchemy as sa

from lexigauge.features.banks.schemas import Bank
from lexigauge.features.calibration.engines import require_engine
from lexigauge.features.calibration.quarantine import quarantine_flagged
from lexigauge.features.calibration.queries import has_answers
from lexigauge.features.calibration.schemas import CalibrationOptions
from lexigauge.features.registry.kinds import ModelKind
from lexigauge.kit.errors import InvalidInputError


def _check(connection: sa.Connection, bank: Bank | None, options: CalibrationOptions) -> None:
    require_engine(options.engine)
    if bank and not has_answers(connection, bank):
        raise InvalidInputError(f'the bank "{bank.id}" has no answers to calibrate; import some, or run some tests')


# On the CPU queue, so that hours of fine-tuning never hold it up. It still uses a GPU that it finds there.
KIND = ModelKind(
    name="calibration",
    tasks="lexigauge.features.calibration.tasks",
    options=CalibrationOptions,
    queue="cpu",
    check=_check,
    on_promotion=quarantine_flagged,
)
