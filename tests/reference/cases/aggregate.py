"""The total loss."""

from collections.abc import Iterator
from random import Random

from mpmath import mpf
from oracle.families import GAMMA, INVERSE_GAMMA
from oracle.numeric import Json, confirm
from oracle.total_loss import TotalLoss

from . import describe
from .draw import between, short
from .expect import case, near, promise

# The frequency's shape, the expected number of claims, the severity's shape and the furthest tail.
SETTINGS = {
    "ordinary": (6, 4, 5, 5e-3),
    "mostly no claims": (2, 0.05, 3.5, 1e-3),
    "many claims": (300, 200, 40, 1e-3),
    "vague frequency": (0.2, 1.5, 8, 1e-3),
    "no variance": (4, 3, 1.6, 1e-3),
    "no mean": (3, 2, 0.8, 1e-2),
    "all but known": (1e7, 25, 1e7, 1e-6),
    "far tail": (12, 8, 6, 1e-10),
}


def _law(body: Json) -> TotalLoss:
    size, rate = GAMMA.read(body["frequency"])
    return TotalLoss(size, body["exposure"] / rate, *INVERSE_GAMMA.read(body["severity"]))


def reply(body: Json) -> Json:
    law = _law(body)
    found = describe.predictive(law, body, promise())
    for point in found["at"]:
        del point["pdf"]
    return found | {"prob_zero": near(law.prob_zero, promise(law.shapes, law.prob_zero))}


def cases(rng: Random) -> Iterator[Json]:
    for label, (size, claims, shape, tail) in SETTINGS.items():
        exposure = between(rng, 0.5, 500)
        body: Json = {
            "frequency": {"shape": size, "rate": short(size * exposure / claims)},
            "exposure": exposure,
            "severity": {"shape": shape, "scale": short(shape * between(rng, 10, 1e5))},
            "quantiles": [0.1, 0.5, 0.99, 1 - tail],
        }
        law = _law(body)
        low, high = short(law.typical * 0.7), short(law.quantile(1 - mpf(tail)))
        body["at"] = [low, short(2 * low), high]
        body["layers"] = [
            {"attachment": 0, "limit": low},
            {"attachment": low, "limit": low},
            {"attachment": high},
        ]
        confirm(law.layer(mpf(low), mpf(low)), law.area(mpf(low), mpf(low)), "layer", 1e-14)
        yield case("aggregate", "poisson-exponential", label, body, reply(body))
