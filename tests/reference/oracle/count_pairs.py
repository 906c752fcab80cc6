"""Pairs whose data are counts."""

from mpmath import mp, mpf

from . import counts
from .families import BETA, GAMMA, Parameters
from .laws import Law
from .numeric import Json, Real
from .pair import Pair, Structure, Totals, columns, count_tails
from .standard import Tails


class GammaPoisson(Pair):
    family, jeffreys, flat = GAMMA, (0.5, 0), (1, 0)

    def totals(self, data: Json) -> Totals:
        rows = columns(data, events=None, exposure=1)
        return mp.fsum(e for _, e in rows), mp.fsum(k for k, _ in rows)

    def update(self, p: Parameters, totals: Totals) -> Parameters:
        return p[0] + totals[1], p[1] + totals[0]

    def log_likelihood(self, theta: Real, data: Json) -> Real:
        rows = columns(data, events=None, exposure=1)
        return mp.fsum(k * mp.log(theta * e) - theta * e - mp.loggamma(k + 1) for k, e in rows)

    def predictive(self, p: Parameters, units: Real = 1) -> Law:
        odds = units / p[1]
        short = (p[0] + 30) * odds < 2000
        return counts.negative_binomial(p[0], odds) if short else counts.LongNegativeBinomial(p[0], odds)

    def predictive_parameters(self, p: Parameters, units: Real) -> Json:
        return {"size": p[0], "prob": p[1] / (p[1] + units)}

    def structure(self, p: Parameters) -> Structure | None:
        return Structure(p[1], p[0] / p[1], p[0] / p[1] ** 2)

    def with_structure(self, p: Parameters, k: Real, mean: Real) -> Parameters:
        return k * mean, k

    def conflict(self, p: Parameters, data: Json) -> Tails | None:
        exposure, events = self.totals(data)
        return count_tails(self.predictive(p, exposure), events)


class BetaBinomial(Pair):
    family, jeffreys, flat = BETA, (0.5, 0.5), (1, 1)

    def totals(self, data: Json) -> Totals:
        rows = columns(data, successes=None, trials=1)
        return mp.fsum(n for _, n in rows), mp.fsum(k for k, _ in rows)

    def update(self, p: Parameters, totals: Totals) -> Parameters:
        return p[0] + totals[1], p[1] + (totals[0] - totals[1])

    def log_likelihood(self, theta: Real, data: Json) -> Real:
        return mp.fsum(
            counts.log_ways(n - k + 1, k) + k * mp.log(theta) + (n - k) * mp.log(1 - theta)
            for k, n in columns(data, successes=None, trials=1)
        )

    def predictive(self, p: Parameters, units: Real = 1) -> Law:
        return counts.beta_binomial(units, *p)

    def predictive_parameters(self, p: Parameters, units: Real) -> Json:
        return {"trials": units, "alpha": p[0], "beta": p[1]}

    def structure(self, p: Parameters) -> Structure | None:
        law = BETA.law(*p)
        return Structure(p[0] + p[1], law.mean, law.variance)

    def with_structure(self, p: Parameters, k: Real, mean: Real) -> Parameters:
        return k * mean, k * (1 - mean)

    def conflict(self, p: Parameters, data: Json) -> Tails | None:
        trials, successes = self.totals(data)
        return count_tails(self.predictive(p, trials), successes)


class BetaNegativeBinomial(Pair):
    family, jeffreys, flat = BETA, (0, 0.5), (1, 1)

    @property
    def size(self) -> Real:
        return mpf(self.likelihood["size"])

    def totals(self, data: Json) -> Totals:
        if "totals" in data:
            return columns(data, n=None, sum=None)[0]
        rows = columns(data, counts=None)
        return mpf(len(rows)), mp.fsum(k for (k,) in rows)

    def update(self, p: Parameters, totals: Totals) -> Parameters:
        return p[0] + self.size * totals[0], p[1] + totals[1]

    def log_likelihood(self, theta: Real, data: Json) -> Real:
        return mp.fsum(
            counts.log_ways(self.size, k) + self.size * mp.log(theta) + k * mp.log(1 - theta)
            for (k,) in columns(data, counts=None)
        )

    def predictive(self, p: Parameters, units: Real = 1) -> Law:
        return counts.beta_negative_binomial(self.size * units, *p)

    def structure(self, p: Parameters) -> Structure | None:
        a, b = p
        if a <= 1:
            return None
        mean = self.size * b / (a - 1)
        vhm = self.size**2 * b * (b + 1) / ((a - 1) * (a - 2)) - mean**2 if a > 2 else None
        return Structure((a - 1) / self.size, mean, vhm)

    def with_structure(self, p: Parameters, k: Real, mean: Real) -> Parameters:
        return 1 + k * self.size, k * mean


def multinomial_log_evidence(alpha: Parameters, seen: list[Real]) -> Real:
    """By stick breaking: each category against all later ones is beta-binomial."""
    return mp.fsum(
        BetaBinomial({}).log_evidence(
            (alpha[i], mp.fsum(alpha[i + 1 :])),
            {"totals": {"successes": seen[i], "trials": mp.fsum(seen[i:])}},
            checked=False,
        )
        for i in range(len(alpha) - 1)
    )
