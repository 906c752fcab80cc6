"""Laws of counts, by adding up their probabilities one at a time."""

from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext

from mpmath import mp, mpf

from .laws import Law
from .numeric import Real
from .standard import LogitBeta, Tails, decimal, log_beta

# An upper tail of 1e-100 is taken as 1 - cdf, so the sums carry 100 digits more than the rest.
LONG = Context(prec=160, Emin=MIN_EMIN, Emax=MAX_EMAX)
LONGEST = 2_000_000


class Count(Law):
    discrete = True

    def quantile(self, p: Real) -> Real:
        below, above = -1, 0
        while self.tails(above)[0] < p:
            below, above = above, 2 * above + 1
        while above - below > 1:
            middle = (below + above) // 2
            below, above = (middle, above) if self.tails(middle)[0] < p else (below, middle)
        return above


class Summed(Count):
    """A law given by P(0) and the ratio P(k + 1) / P(k)."""

    def __init__(self, first: Real, ratio: Callable[[int], Decimal], last: Real = mp.inf) -> None:
        with localcontext(LONG):
            self.pmf = [decimal(first)]
        self.cdf, self.ratio, self.support = self.pmf.copy(), ratio, (mpf(0), last)

    def extend(self, k: int) -> None:
        if k > LONGEST:
            raise ArithmeticError("too many terms to sum")
        with localcontext(LONG):
            for j in range(len(self.pmf) - 1, k):
                self.pmf.append(self.pmf[j] * self.ratio(j))
                self.cdf.append(self.cdf[j] + self.pmf[j + 1])

    def density(self, x: Real) -> Real:
        self.extend(int(x))
        return mpf(str(self.pmf[int(x)]))

    def tails(self, x: Real) -> Tails:
        if not 0 <= x < self.support[1]:
            return (mpf(0), mpf(1)) if x < 0 else (mpf(1), mpf(0))
        self.extend(int(x))
        return mpf(str(self.cdf[int(x)])), mpf(str(LONG.subtract(1, self.cdf[int(x)])))

    def capped(self, cap: Real) -> Real:
        """E[min(X, cap)], the area under the survival function."""
        cap = min(cap, self.support[1])
        if cap == mp.inf:
            return self.mean
        whole = int(cap)
        self.extend(whole)
        with localcontext(LONG):
            return mpf(str(whole - sum(self.cdf[:whole]) + decimal(cap - whole) * (1 - self.cdf[whole])))

    def layer(self, attachment: Real, limit: Real) -> Real:
        with mp.workdps(LONG.prec):
            top = self.capped(attachment + limit)
            return None if top is None else top - self.capped(attachment)


def negative_binomial(size: Real, odds: Real) -> Summed:
    """`odds` is (1 - prob) / prob, which keeps its digits when prob is near 1."""
    with mp.workdps(LONG.prec), localcontext(LONG):
        r, q = decimal(size), decimal(odds / (1 + odds))
        law = Summed((1 + odds) ** -size, lambda k: (r + k) * q / (k + 1))
        law.mean, law.variance, law.shapes = size * odds, size * odds * (1 + odds), (size,)
    return law


def beta_binomial(trials: Real, alpha: Real, beta: Real) -> Summed:
    with mp.workdps(LONG.prec), localcontext(LONG):
        n, a, b, total = int(trials), decimal(alpha), decimal(beta), alpha + beta
        first = mp.exp(log_beta(alpha, beta + n) - log_beta(alpha, beta))
        law = Summed(first, lambda k: (n - k) * (a + k) / ((k + 1) * (b + (n - k - 1))), mpf(n))
        law.mean, law.shapes = n * alpha / total, (alpha, beta, mpf(n))
        law.variance = n * alpha * beta * (total + n) / (total**2 * (total + 1))
    return law


def beta_negative_binomial(size: Real, alpha: Real, beta: Real) -> Summed:
    with mp.workdps(LONG.prec), localcontext(LONG):
        r, a, b = decimal(size), decimal(alpha), decimal(beta)
        first = mp.exp(log_beta(alpha + size, beta) - log_beta(alpha, beta))
        law = Summed(first, lambda k: (r + k) * (b + k) / ((k + 1) * (r + a + b + k)))
        law.mean, law.variance, law.shapes = None, None, (size, alpha, beta)
        if alpha > 1:
            law.mean = size * beta / (alpha - 1)
        if alpha > 2:
            falling = size * (size + 1) * beta * (beta + 1) / ((alpha - 1) * (alpha - 2))
            law.variance = falling + law.mean - law.mean**2
    return law


def log_ways(size: Real, k: Real) -> Real:
    """The log of the number of orders in which k failures can come before the last of `size` successes."""
    return mp.loggamma(size + k) - mp.loggamma(size) - mp.loggamma(k + 1)


class LongNegativeBinomial(Count):
    """The negative binomial by the incomplete beta, for counts too large to sum."""

    def __init__(self, size: Real, odds: Real) -> None:
        self.size, self.odds = size, odds
        self.mean, self.variance = size * odds, size * odds * (1 + odds)
        self.shapes = (size, self.mean)

    def log_density(self, x: Real) -> Real:
        return log_ways(self.size, x) + x * mp.log(self.odds) - (self.size + x) * mp.log1p(self.odds)

    def density(self, x: Real) -> Real:
        return mp.exp(self.log_density(x))

    def tails(self, x: Real) -> Tails:
        if x < 0:
            return mpf(0), mpf(1)
        return LogitBeta(self.size, mp.floor(x) + 1).tails(-mp.log(self.odds))

    def excess(self, x: Real) -> Real:
        if x == mp.inf:
            return mpf(0)
        # k P(k) / mean is the probability of k - 1 at one more size.
        biased = LongNegativeBinomial(self.size + 1, self.odds)
        return self.mean * biased.tails(x - 1)[1] - x * self.tails(x)[1]

    def layer(self, attachment: Real, limit: Real) -> Real:
        return self.excess(attachment) - self.excess(attachment + limit)
