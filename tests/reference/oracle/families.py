"""Prior families: their fields on the wire, and the law each gives the parameter."""

from collections.abc import Callable
from dataclasses import dataclass

from mpmath import mp, mpf

from . import laws
from .laws import Continuous
from .numeric import Json, Real

Parameters = tuple[Real, ...]


def variance_of(fields: Json) -> Real:
    return mpf(fields["variance"]) if "variance" in fields else mpf(fields.get("sd", 0)) ** 2


@dataclass(frozen=True)
class Family:
    names: tuple[str, ...]
    law: Callable[..., Continuous]

    def read(self, fields: Json) -> Parameters:
        if self is GAMMA and "rate" not in fields:
            return mpf(fields["shape"]), 1 / mpf(fields["scale"])
        return tuple(variance_of(fields) if n == "variance" else mpf(fields[n]) for n in self.names)

    def write(self, p: Parameters) -> Json:
        fields = dict(zip(self.names, p, strict=True))
        if self is GAMMA:
            fields["scale"] = 1 / p[1]
        if self is NORMAL:
            fields["sd"] = mp.sqrt(p[1])
        return fields

    def proper(self, p: Parameters) -> bool:
        return all(0 < value < mp.inf for name, value in zip(self.names, p, strict=True) if name != "mean")

    def log_density(self, p: Parameters, theta: Real) -> Real:
        if self is NORMAL_INVERSE_GAMMA:
            mu, variance = theta
            given = laws.normal(p[0], variance / p[1])
            return given.log_density(mu) + laws.inverse_gamma(*p[2:]).log_density(variance)
        return self.law(*p).log_density(theta)

    def typical(self, p: Parameters, offset: Real) -> Real:
        """A value of the parameter inside the support, further out as the positive `offset` grows."""
        if self is NORMAL_INVERSE_GAMMA:
            return NORMAL.typical((p[0], p[3]), offset), INVERSE_GAMMA.typical(p[2:], offset)
        law = self.law(*p)
        return law.x_of(law.base.centre + offset * law.base.width)


def _marginal_mean(mean: Real, kappa: Real, shape: Real, scale: Real) -> Continuous:
    return laws.student(2 * shape, mean, mp.sqrt(scale / (shape * kappa)))


GAMMA = Family(("shape", "rate"), laws.gamma)
BETA = Family(("alpha", "beta"), laws.beta)
NORMAL = Family(("mean", "variance"), laws.normal)
INVERSE_GAMMA = Family(("shape", "scale"), laws.inverse_gamma)
NORMAL_INVERSE_GAMMA = Family(("mean", "kappa", "shape", "scale"), _marginal_mean)
PARETO = Family(("shape", "minimum"), laws.pareto)
