"""Special functions at unit scale. Every argument is a double, taken as exact."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from mpmath import mp, mpf
from oracle import counts, laws
from oracle.numeric import Real

from .draw import between
from .expect import representable

POINTS = 32
Points = Iterator[tuple[str, tuple[float, ...], Real]]


class Regime(NamedTuple):
    smallest: float
    largest: float
    tail: float
    terms: int  # the longest sum of probabilities

    def shape(self, rng: Random) -> float:
        return between(rng, self.smallest, self.largest)

    def small(self, rng: Random) -> float:
        """A tail probability. A third are central, where expansions for large shapes are hardest."""
        return between(rng, 0.02 if rng.random() < 1 / 3 else self.tail, 0.5)

    def probability(self, rng: Random) -> float:
        p = self.small(rng)
        return 1 - p if p > 1e-15 and rng.random() < 0.4 else p


REGIMES = {
    "ordinary": Regime(0.5, 500, 1e-4, 500),
    "wide": Regime(1e-3, 1e9, 1e-12, 20_000),
    "edge": Regime(1e-6, 1e12, 1e-100, 100_000),
}


def _two_sided(name: str, law: laws.Continuous, shapes: tuple[float, ...], p: float, upper: bool) -> Points:
    below, above = (1 - mpf(p), mpf(p)) if upper else (mpf(p), 1 - mpf(p))
    exact = law.x_of(law.base.quantile(below, above))
    if not representable(exact) or (x := float(exact)) == law.support[1]:
        return
    yield f"{name}_{'q' if upper else 'p'}inv", (*shapes, p), exact
    if name == "gamma" and upper:
        yield "invgamma_ppf", (*shapes, p), 1 / exact
    below, above = law.tails(mpf(x))
    yield f"{name}_p", (*shapes, x), below
    yield f"{name}_q", (*shapes, x), above
    yield f"{name}_lpdf", (*shapes, x), law.log_density(mpf(x))


def _gamma(rng: Random, regime: Regime) -> Points:
    a = regime.shape(rng)
    return _two_sided("gamma", laws.gamma(mpf(a), mp.one), (a,), regime.probability(rng), rng.random() < 0.5)


def _beta(rng: Random, regime: Regime) -> Points:
    a, b = regime.shape(rng), regime.shape(rng)
    return _two_sided("beta", laws.beta(mpf(a), mpf(b)), (a, b), regime.probability(rng), rng.random() < 0.5)


def _student(rng: Random, regime: Regime) -> Points:
    df, p = regime.shape(rng), regime.probability(rng)
    law = laws.student(mpf(df), mp.zero, mp.one)
    if representable(exact := law.quantile(p)):
        x = float(exact)
        yield "t_ppf", (df, p), exact
        yield "t_cdf", (df, x), law.tails(mpf(x))[0]
        yield "t_lpdf", (df, x), law.log_density(mpf(x))


def _normal(rng: Random, regime: Regime) -> Points:
    p = regime.probability(rng)
    exact = laws.normal(mp.zero, mp.one).quantile(p)
    yield "norm_ppf", (p,), exact
    yield "norm_cdf", (float(exact),), mp.ncdf(float(exact))


def _negative_binomial(rng: Random, regime: Regime) -> Points:
    size, p = regime.shape(rng), regime.probability(rng)
    prob = size / (size + between(rng, 0.5, min(regime.largest, 1e8)))
    law = counts.LongNegativeBinomial(mpf(size), (1 - mpf(prob)) / prob)
    if prob == 1 or (k := law.quantile(mpf(p))) > 1e12:
        return
    # A p that all but ties with a step of the cdf has no quantile that a double could settle.
    if min(abs(law.tails(j)[0] - p) for j in (k - 1, k)) > 1e-8 * p:
        yield "nb_ppf", (size, prob, p), mpf(k)
    yield "nb_cdf", (size, prob, k), law.tails(k)[0]
    yield "nb_lpmf", (size, prob, k), law.log_density(k)


def _summed(name: str, law: counts.Summed, shapes: tuple[float, ...], rng: Random, regime: Regime) -> Points:
    last = int(law.support[1] - 1 if law.support[1] < mp.inf else between(rng, 10, regime.terms))
    tail, upper = regime.small(rng), rng.random() < 0.5
    k = bisect_left(
        range(last), True, key=lambda j: law.tails(j)[1] <= tail if upper else law.tails(j)[0] >= tail
    )
    # Extreme shapes pile the mass on an end, which would leave the inside untested.
    if k in (0, last):
        k = int(between(rng, 1, last + 2)) - 1
    k = min(k, last)
    below, above = law.tails(k)
    if min(below, above) >= regime.tail:
        yield f"{name}_lpmf", (*shapes, k), mp.log(law.density(k))
        yield f"{name}_cdf", (*shapes, k), below
        yield f"{name}_sf", (*shapes, k), above


def _beta_binomial(rng: Random, regime: Regime) -> Points:
    shapes = int(between(rng, 2, regime.terms)), regime.shape(rng), regime.shape(rng)
    return _summed("bb", counts.beta_binomial(*map(mpf, shapes)), shapes, rng, regime)


def _beta_negative_binomial(rng: Random, regime: Regime) -> Points:
    size, alpha, beta = shapes = regime.shape(rng), regime.shape(rng), regime.shape(rng)
    if size * beta / alpha < regime.terms:
        yield from _summed("bnb", counts.beta_negative_binomial(*map(mpf, shapes)), shapes, rng, regime)


# Each source of points, with how many functions it covers.
SOURCES: dict[Callable[[Random, Regime], Points], int] = {
    _gamma: 6,
    _beta: 5,
    _student: 3,
    _normal: 2,
    _negative_binomial: 3,
    _beta_binomial: 3,
    _beta_negative_binomial: 3,
}


def lines(rng: Random) -> Iterator[str]:
    yield "function\tregime\ta\tb\tc\td\tvalue"
    for label, regime in REGIMES.items():
        for source, functions in SOURCES.items():
            written: Counter[str] = Counter()
            while written.total() < functions * POINTS:
                for name, arguments, value in source(rng, regime):
                    if written[name] < POINTS and (value == 0 or representable(value)):
                        written[name] += 1
                        cells = [repr(float(x)) for x in (*arguments, 0, 0, 0)[:4]]
                        yield "\t".join([name, label, *cells, mp.nstr(value, 20)])
