"""Choosing what estimates the items, and where. Torch is imported only when it is needed."""

import importlib
from importlib.util import find_spec

from lexigauge.kit.errors import InvalidInputError
from lexigauge.psychometrics.calibration.procedure import Engine
from lexigauge.psychometrics.response_model import Array

# Below this the CPU finishes before torch has been imported.
_GPU_FROM_ANSWERS = 10_000_000


def require_engine(name: str) -> None:
    if name == "py-irt" and find_spec("py_irt") is None:
        raise InvalidInputError('engine: py-irt is not installed; on Python 3.11, pip install ".[py-irt]" in a clone')


def load_engine(name: str) -> Engine | None:
    """None stands for the built-in EM."""
    require_engine(name)
    return importlib.import_module("lexigauge.ml.py_irt_engine").estimate_items if name == "py-irt" else None


def array_on_gpu(answers: int) -> Array:
    """An empty tensor on the GPU, if there is one and the work is worth it."""
    if answers < _GPU_FROM_ANSWERS:
        return None
    torch = importlib.import_module("torch")
    return torch.empty(0, device="cuda") if torch.cuda.is_available() else None
