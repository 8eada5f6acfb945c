"""py-irt's variational models as a second calibration engine.

Its trainer can be neither seeded nor cancelled, so its models are stepped here. The results lie on whatever scale
its priors give them; the caller places them on the bank's.
"""

import numpy as np
import pyro
import torch
from py_irt.models.abstract_model import IrtModel
from pyro.infer import SVI, Trace_ELBO

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import Progress
from lexigauge.ml.encoders import best_device
from lexigauge.psychometrics.calibration import CalibrationSettings, ResponseMatrix
from lexigauge.psychometrics.response_model import ItemParameters

_STEPS = 1200
_FIRST_RATE, _LAST_RATE = 0.15, 0.01


def estimate_items(responses: ResponseMatrix, settings: CalibrationSettings, progress: Progress) -> ItemParameters:
    if settings.model == "3pl" or settings.prior == "none":
        raise InvalidInputError("engine: py-irt fits rasch, 1pl and 2pl, always under its own priors; use em otherwise")
    device, (sittings, items) = best_device(), responses.shape
    family = IrtModel.from_name("2pl" if settings.model == "2pl" else "1pl")
    # Its other priors, "vague", hold difficulties within 0.1 of zero.
    model = family(priors="hierarchical", num_items=items, num_subjects=sittings, device=str(device))
    data = [torch.tensor(codes, dtype=torch.long, device=device) for codes in (responses.sitting, responses.item)]
    data.append(torch.tensor(responses.right, dtype=torch.float32, device=device))
    optimizer = pyro.optim.ClippedAdam({"lr": _FIRST_RATE, "lrd": (_LAST_RATE / _FIRST_RATE) ** (1 / _STEPS)})
    inference = SVI(model.get_model(), model.get_guide(), optimizer, Trace_ELBO())
    with torch.random.fork_rng(), pyro.get_param_store().scope():
        torch.manual_seed(0)
        for step in range(_STEPS):
            progress(step / _STEPS, "fitting with py-irt")
            inference.step(*data)
        fitted = model.export()
    return ItemParameters(np.array(fitted.get("disc", np.ones(items))), np.array(fitted["diff"]), np.zeros(items))
