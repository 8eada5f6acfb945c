"""Item calibration by marginal maximum likelihood, with linking and diagnostics."""

from lexigauge.psychometrics.calibration.procedure import Calibration, calibrate
from lexigauge.psychometrics.calibration.responses import ResponseMatrix
from lexigauge.psychometrics.calibration.settings import CalibrationSettings

__all__ = ["Calibration", "CalibrationSettings", "ResponseMatrix", "calibrate"]
