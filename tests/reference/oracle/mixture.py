"""Finite mixtures of laws from one family."""

from collections.abc import Sequence
from itertools import pairwise

from mpmath import mp

from .counts import Count
from .laws import Continuous, Law
from .numeric import Real, crossings, solve
from .standard import Tails, expit


class Mixture(Law):
    def __init__(self, weights: Sequence[Real], parts: Sequence[Law]) -> None:
        self.parts = [(w, part) for w, part in zip(weights, parts, strict=True) if w]
        parts = [part for _, part in self.parts]
        self.smooth = [part for part in parts if isinstance(part, Continuous)]
        self.shapes = tuple(shape for part in parts for shape in part.shapes)
        self.support = min(part.support[0] for part in parts), parts[0].support[1]
        self.mean, self.variance = self.average([part.mean for part in parts]), None
        if all(part.variance is not None for part in parts):
            self.variance = self.average([part.variance + (part.mean - self.mean) ** 2 for part in parts])

    def average(self, values: Sequence[Real]) -> Real:
        if any(value is None for value in values):
            return None
        return mp.fdot([w for w, _ in self.parts], values)

    def density(self, x: Real) -> Real:
        return self.average([part.density(x) for _, part in self.parts])

    def tails(self, x: Real) -> Tails:
        below, above = zip(*(part.tails(x) for _, part in self.parts), strict=True)
        return self.average(below), self.average(above)

    def layer(self, attachment: Real, limit: Real) -> Real:
        return self.average([part.layer(attachment, limit) for _, part in self.parts])

    def quantile(self, p: Real) -> Real:
        # Any part's coordinate will do, as long as it spans the whole support.
        ruler = min(self.smooth, key=lambda part: part.support[0])

        def miss(u: Real) -> Real:
            below, above = self.tails(ruler.x_of(u))
            return below / p - 1 if p < 0.5 else 1 - above / (1 - p)

        return ruler.x_of(solve(miss, ruler.base.centre, ruler.base.width))

    def height(self, x: Real) -> Real:
        """The density, as a limit from inside where x is the end of a part's support."""
        return self.density(x - 1e-40 if x == self.support[1] else x + max(abs(x), 1e-260) * 1e-40)

    @property
    def mode(self) -> Real:
        """Every peak lies between the parts' own modes, so scan from each to the next."""
        modes = sorted(part.mode for part in self.smooth)
        grid = [x for a, b in pairwise(modes) for x in mp.linspace(a, b, 100)]
        step = (modes[-1] - modes[0]) * 1e-18
        turns = crossings(lambda x: self.density(x + step) - self.density(x - step), grid)
        return max([*modes, *turns], key=self.height)

    def shortest(self, level: Real) -> tuple[Real, Real]:
        """The shortest single interval: the best local optimum, or one that starts at a boundary."""

        def ends(split: Real) -> tuple[Real, Real]:
            p = (1 - level) * expit(split)
            return self.quantile(p), self.quantile(p + level)

        def imbalance(split: Real) -> Real:
            lower, upper = ends(split)
            return self.density(lower) - self.density(upper)

        grid = [-30, -15, -8, *mp.linspace(-5, 5, 25), 8, 15, 30]
        found = [(self.support[0], self.quantile(level)), (self.quantile(1 - level), self.support[1])]
        found += [ends(split) for split in crossings(imbalance, grid)]
        return min(found, key=lambda interval: interval[1] - interval[0])


class CountMixture(Count, Mixture):
    """A mixture of counts, whose quantiles are whole."""
