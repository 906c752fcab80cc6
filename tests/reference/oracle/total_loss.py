"""The total of a negative binomial number of exponential claims that share an inverse-gamma mean.

The total passes s exactly when the claim count N exceeds M, the number of claims that fit within s.
M is negative binomial too, so no incomplete beta is needed.
"""

from collections.abc import Sequence
from itertools import accumulate

from mpmath import mp

from .counts import negative_binomial
from .laws import Law, inverse_gamma
from .numeric import Real, integrate, solve
from .standard import Tails


class TotalLoss(Law):
    def __init__(self, size: Real, odds: Real, shape: Real, scale: Real) -> None:
        count, severity = negative_binomial(size, odds), inverse_gamma(shape, scale)
        self.shape, self.scale, self.shapes = shape, scale, (size, shape, max(count.mean, 1))
        self.prob_zero, self.typical = count.density(0), max(count.mean, 1) * scale / shape
        self.beyond = [count.tails(m)[1] for m in range(count.quantile(1 - mp.mpf(10) ** -36) + 1)]
        self.mean = self.variance = None
        if shape > 1:
            self.mean = count.mean * severity.mean
        if shape > 2:
            pairs = count.variance + count.mean**2 + count.mean
            self.variance = pairs * (severity.variance + severity.mean**2) - self.mean**2

    def _over_fitting(self, size: Real, x: Real, values: Sequence[Real]) -> Real:
        """E[values[M]], for M of this size."""
        q = x / (x + self.scale)
        total, mass = mp.zero, (1 - q) ** size
        for m, value in enumerate(values):
            total += mass * value
            mass *= (size + m) * q / (m + 1)
        return total

    def density(self, x: Real) -> Real:
        return -mp.diff(lambda s: self.tails(s)[1], x)

    def tails(self, x: Real) -> Tails:
        above = self._over_fitting(self.shape, x, self.beyond)
        return 1 - above, above

    def quantile(self, p: Real) -> Real:
        if p <= self.prob_zero:
            return mp.zero
        return mp.exp(solve(lambda u: mp.log((1 - p) / self.tails(mp.exp(u))[1]), mp.log(self.typical), 1))

    def excess(self, x: Real) -> Real:
        """Each claim past x adds the shared mean, and weighting by that mean lowers the shape by one."""
        if x == mp.inf:
            return mp.zero
        left = list(accumulate(reversed(self.beyond)))[::-1]
        return self.scale / (self.shape - 1) * self._over_fitting(self.shape - 1, x, left)

    def area(self, attachment: Real, limit: Real) -> Real:
        """A finite layer by quadrature, which needs no mean."""
        return integrate(lambda x: self.tails(x)[1], (attachment, attachment + limit), attachment, limit)

    def layer(self, attachment: Real, limit: Real) -> Real:
        if self.mean is None:
            return None if limit == mp.inf else self.area(attachment, limit)
        return self.excess(attachment) - self.excess(attachment + limit)
