"""Priors that maximise the marginal likelihood of many risks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mpmath import mp

from .families import PARETO, Parameters
from .numeric import Json, Real, maximise
from .pair import Pair


class Fit(NamedTuple):
    prior: Parameters
    log_likelihood: Real
    standard_errors: Json


def _score(pair: Pair, prior: Parameters, rows: Sequence[Json]) -> Real:
    return mp.fsum(row.get("risks", 1) * pair.log_evidence(prior, row, checked=False) for row in rows)


def _fit_pareto(pair: Pair, rows: Sequence[Json]) -> Fit:
    """The likelihood is piecewise linear in the log minimum, so it peaks at a kink and has no Hessian."""

    def profile(minimum: Real) -> Fit:
        peak, _ = maximise(lambda x: _score(pair, (mp.exp(x[0]), minimum), rows), [0])
        prior = mp.exp(peak[0]), minimum
        return Fit(prior, _score(pair, prior, rows), {})

    *kinks, largest = sorted(pair.totals(row)[1] for row in rows)
    best = max(map(profile, kinks), key=lambda found: found.log_likelihood)
    if best.log_likelihood <= _score(pair, (mp.mpf(1e15), largest), rows):
        raise ArithmeticError("the risks are homogeneous")
    return best


def fit(pair: Pair, rows: Sequence[Json], start: Parameters, mean: Real = None) -> Fit:
    """The peak nearest to `start`. Standard errors are carried to each field by the delta method."""
    family = pair.family
    if family is PARETO:
        return _fit_pareto(pair, rows)
    located = family.names[0] == "mean"
    unit = mp.sqrt(family.law(*start).variance) if located else None

    def prior(x: Any) -> Parameters:
        if located:
            centre, logs = (start[0] + unit * x[0], list(x)[1:]) if mean is None else (mean, list(x))
            return centre, *(value * mp.exp(u) for value, u in zip(start[1:], logs, strict=True))
        if mean is None:
            return tuple(value * mp.exp(u) for value, u in zip(start, x, strict=True))
        return pair.with_structure(start, structure.k * mp.exp(x[0]), mean) if structure else ()

    structure = pair.structure(start)
    free = len(start) - (mean is not None)
    peak, covariance = maximise(lambda x: _score(pair, prior(x), rows), [0] * free)
    fields, h = family.write(prior(peak)), mp.mpf(10) ** -20
    moved = [family.write(prior(peak + h * mp.eye(free)[:, i])) for i in range(free)]
    slopes = {name: mp.matrix([(m[name] - value) / h for m in moved]) for name, value in fields.items()}
    errors = {name: mp.sqrt((g.T * covariance * g)[0]) for name, g in slopes.items() if mp.norm(g)}
    return Fit(prior(peak), _score(pair, prior(peak), rows), errors)
