"""Standard variables on the whole line, of which every continuous law is an increasing function.

In log or logit coordinates no density is infinite and both tails keep their digits. mpmath's own
incomplete functions give up at large shapes, so these use the continued fractions of DLMF 8.9 and 8.17.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from statistics import NormalDist

from mpmath import mp, mpf

from .numeric import Real, solve

# Long loops run in `decimal`, which is many times faster than mpmath's pure Python.
DIGITS = Context(prec=57, Emin=MIN_EMIN, Emax=MAX_EMAX)
Terms = Iterator[tuple[Decimal, Decimal]]
Tails = tuple[Real, Real]


def decimal(x: Real) -> Decimal:
    mantissa, exponent = mpf(x).man_exp
    return Decimal(int(mantissa)) * Decimal(2) ** int(exponent)


def log_beta(a: Real, b: Real) -> Real:
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def expit(u: Real) -> Real:
    return 1 / (1 + mp.exp(-u))


def _fraction(terms: Terms) -> Real:
    """b0 + a1/(b1 + a2/(b2 + ...)) by Lentz's method; the first numerator is ignored."""
    with localcontext(DIGITS):
        value = c = next(terms)[1]
        d, settled, small = Decimal(0), False, Decimal("1e-36")
        for a, b in terms:
            d = 1 / (b + a * d)
            c = b + a / c
            change = c * d
            value *= change
            # Odd and even steps can differ greatly in size, so both must be small.
            before, settled = settled, abs(change - 1) < small
            if before and settled:
                return mpf(str(value))
    raise ArithmeticError("the continued fraction did not settle")


def _lower_gamma(shape: Real, point: Real) -> Terms:
    a, x = decimal(shape), decimal(point)
    yield a, a
    for m in range(10**7):
        yield -(a + m) * x, a + 2 * m + 1
        yield (m + 1) * x, a + 2 * m + 2


def _upper_gamma(shape: Real, point: Real) -> Terms:
    a, x = decimal(shape), decimal(point)
    for m in range(10**7):
        yield m * (a - m), x - a + 2 * m + 1


def _lower_beta(alpha: Real, beta: Real, point: Real) -> Terms:
    a, b, x = decimal(alpha), decimal(beta), decimal(point)
    yield a, a
    for m in range(10**7):
        yield -(a + m) * (a + b + m) * x, a + 2 * m + 1
        yield (m + 1) * (b - m - 1) * x, a + 2 * m + 2


class Standard(ABC):
    limits: tuple[Real, Real] = (-mp.inf, mp.inf)
    centre: Real = mpf(0)
    width: Real = mpf(1)
    shapes: tuple[Real, ...] = ()

    @abstractmethod
    def log_pdf(self, u: Real) -> Real: ...

    @abstractmethod
    def tails(self, u: Real) -> Tails:
        """P(U <= u) and P(U > u)."""

    def quantile(self, p: Real, q: Real) -> Real:
        """The point with p below and q above, solved on the smaller of the two."""
        z = NormalDist().inv_cdf(max(float(min(p, q)), 1e-300))
        step = self.width * min(1, self.width * (1 + z * z))
        if p <= q:
            return solve(lambda u: mp.log(self.tails(u)[0] / p), self.centre + z * self.width, step)
        return solve(lambda u: mp.log(q / self.tails(u)[1]), self.centre - z * self.width, step)


class LogGamma(Standard):
    def __init__(self, a: Real) -> None:
        self.a = a = mpf(a)
        self.shapes, self.norm = (a,), mp.loggamma(a)
        self.centre, self.width = mp.log(a), min(1, 1 / mp.sqrt(a))

    def log_pdf(self, u: Real) -> Real:
        return self.a * u - mp.exp(u) - self.norm

    def tails(self, u: Real) -> Tails:
        x, height = mp.exp(u), mp.exp(self.log_pdf(u))
        # The upper fraction is slow for small x, and there are digits to spare for a complement.
        if x < self.a + 8:
            p = height / _fraction(_lower_gamma(self.a, x))
            return p, 1 - p
        q = height / _fraction(_upper_gamma(self.a, x))
        return 1 - q, q


class LogitBeta(Standard):
    def __init__(self, a: Real, b: Real) -> None:
        self.a, self.b = self.shapes = a, b = mpf(a), mpf(b)
        self.norm = log_beta(a, b)
        self.centre, self.width = mp.log(a / b), min(1, mp.sqrt(1 / a + 1 / b))
        self.switch = (a + 4) / (b + 4)

    def log_pdf(self, u: Real) -> Real:
        return self.a * u - (self.a + self.b) * mp.log(1 + mp.exp(u)) - self.norm

    def tails(self, u: Real) -> Tails:
        odds, height = mp.exp(u), mp.exp(self.log_pdf(u))
        if odds < self.switch:
            p = height / _fraction(_lower_beta(self.a, self.b, odds / (1 + odds)))
            return p, 1 - p
        q = height / _fraction(_lower_beta(self.b, self.a, 1 / (1 + odds)))
        return 1 - q, q


class Reflected(Standard):
    def __init__(self, inner: Standard) -> None:
        self.inner = inner
        self.centre, self.width, self.shapes = -inner.centre, inner.width, inner.shapes

    def log_pdf(self, u: Real) -> Real:
        return self.inner.log_pdf(-u)

    def tails(self, u: Real) -> Tails:
        q, p = self.inner.tails(-u)
        return p, q


class Gaussian(Standard):
    def log_pdf(self, u: Real) -> Real:
        return -(u * u + mp.log(2 * mp.pi)) / 2

    def tails(self, u: Real) -> Tails:
        return mp.ncdf(u), mp.ncdf(-u)


class AsinhStudent(Standard):
    """asinh of Student's t, whose power tails become exponential."""

    def __init__(self, df: Real) -> None:
        self.df, self.shapes = mpf(df), (mpf(df),)
        self.square = LogitBeta(0.5, self.df / 2)

    def log_pdf(self, u: Real) -> Real:
        kernel = -(self.df + 1) / 2 * mp.log(1 + mp.sinh(u) ** 2 / self.df)
        return kernel + mp.log(mp.cosh(u) / mp.sqrt(self.df)) - self.square.norm

    def tails(self, u: Real) -> Tails:
        beyond = self.square.tails(mp.log(mp.sinh(u) ** 2 / self.df))[1] / 2 if u else mpf(0.5)
        return (beyond, 1 - beyond) if u < 0 else (1 - beyond, beyond)


class TwoSlopes(Standard):
    """Mass `left` falls off at rate 1 below zero, and the rest at `rate` above it."""

    def __init__(self, left: Real, rate: Real) -> None:
        self.left, self.rate, self.shapes, self.width = left, rate, (rate,), min(1, 1 / rate)
        self.limits = (-mp.inf if left else mpf(0), mp.inf)

    def log_pdf(self, u: Real) -> Real:
        return mp.log(self.left) + u if u < 0 else mp.log((1 - self.left) * self.rate) - self.rate * u

    def tails(self, u: Real) -> Tails:
        p, q = self.left * mp.exp(u), (1 - self.left) * mp.exp(-self.rate * u)
        return (p, 1 - p) if u < 0 else (1 - q, q)

    def quantile(self, p: Real, q: Real) -> Real:
        return mp.log(p / self.left) if p < self.left else mp.log((1 - self.left) / q) / self.rate
