"""A kind of model whose training does whatever a test tells it to."""

from lexigauge.features.common.schemas import Input
from lexigauge.features.registry.kinds import ModelKind, Trained
from lexigauge.features.registry.promotion import Comparison


class Options(Input):
    factor: int = 2
    loss_change: float = 0


KIND = ModelKind(name="toy", tasks=__name__, options=Options, queue="cpu")


def train(run):
    (run.output / "factor").write_text(str(run.options.factor))
    active = [0.5 + unit / 100 for unit in range(20)]
    new = [loss + run.options.loss_change + (-1) ** unit / 100 for unit, loss in enumerate(active)]
    return Trained(metrics={"loss": float("nan")}, comparison=Comparison(new=new, active=active))


def load(source):
    factor = int((source.folder / "factor").read_text())
    return {"scale": lambda payloads: [factor * payload for payload in payloads]}
