"""The Hellinger distance between two members of a family."""

from mpmath import mp

from .families import NORMAL, NORMAL_INVERSE_GAMMA, PARETO, Family, Parameters
from .numeric import Real, confirm


def _between(family: Family, p: Parameters, q: Parameters) -> Parameters:
    """The member whose density is proportional to the geometric mean of the two."""
    average = tuple((a + b) / 2 for a, b in zip(p, q, strict=True))
    if family is NORMAL:
        precision = 1 / p[1] + 1 / q[1]
        return (p[0] / p[1] + q[0] / q[1]) / precision, 2 / precision
    if family is NORMAL_INVERSE_GAMMA:
        kappa = p[1] + q[1]
        gap = p[1] * q[1] / kappa * (p[0] - q[0]) ** 2 / 4
        return (p[0] * p[1] + q[0] * q[1]) / kappa, average[1], average[2], average[3] + gap
    return (average[0], max(p[1], q[1])) if family is PARETO else average


def hellinger(family: Family, p: Parameters, q: Parameters) -> Real:
    if p == q:
        return mp.zero
    middle, density = _between(family, p, q), family.log_density
    points = [family.typical(middle, offset) for offset in (0.3, 1, 2.5)]
    overlaps = [mp.exp((density(p, t) + density(q, t)) / 2 - density(middle, t)) for t in points]
    for overlap in overlaps[1:]:
        confirm(overlap, overlaps[0], "the geometric mean")
    return mp.sqrt(1 - overlaps[0])
