"""Root finding, quadrature and maximisation. Each raises rather than return a doubtful number."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

from mpmath import mp, mpf
from mpmath.calculus.quadrature import GaussLegendre

Real: TypeAlias = Any  # mpmath has no type information
Json: TypeAlias = dict[str, Any]
Function: TypeAlias = Callable[[Real], Real]


def confirm(first: Real, second: Real, what: str, tolerance: float = 1e-16) -> None:
    """Stop the run when two routes to one number disagree."""
    if not abs(first - second) <= tolerance * max(abs(first), abs(second)):
        raise ArithmeticError(f"{what}: {first} against {second}")


def solve(f: Function, start: Real, step: Real, tolerance: float = 1e-26) -> Real:
    """The root of an increasing function, to `tolerance` times `step`."""
    a, fa = mpf(start), f(mpf(start))
    stride = -step if fa > 0 else step
    for _ in range(80):
        b, fb = a + stride, f(a + stride)
        if fa * fb <= 0:
            return refine(f, (a, fa), (b, fb), tolerance * step)
        a, fa, stride = b, fb, 2 * stride
    raise ArithmeticError("no bracket")


def refine(f: Function, left: tuple[Real, Real], right: tuple[Real, Real], tolerance: Real) -> Real:
    """Chandrupatla's method, between two points (x, f(x)) of opposite sign."""
    (a, fa), (b, fb) = left, right
    t = mpf(0.5)
    for _ in range(400):
        if fa == 0 or fb == 0 or abs(b - a) <= 2 * tolerance:
            return a if abs(fa) < abs(fb) else b
        margin = tolerance / abs(b - a)
        x = a + min(max(t, margin), 1 - margin) * (b - a)
        fx = f(x)
        if (fx > 0) == (fa > 0):
            c, fc = a, fa
        else:
            c, fc, b, fb = b, fb, a, fa
        a, fa = x, fx
        xi, phi = (a - b) / (c - b), (fa - fb) / (fc - fb)
        t = mpf(0.5)
        if phi**2 < xi and (1 - phi) ** 2 < 1 - xi:
            t = fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
    raise ArithmeticError("no root")


def crossings(f: Function, grid: Iterable[Real]) -> Iterable[Real]:
    """The roots that a grid brackets, in its order."""
    for left, right in pairwise((x, f(x)) for x in grid):
        if left[1] * right[1] < 0 or right[1] == 0:
            yield refine(f, left, right, 1e-18 * abs(right[0] - left[0]))


@cache
def _nodes(degree: int) -> list[tuple[Real, Real]]:
    return list(GaussLegendre(mp).calc_nodes(degree, mp.prec))


def _panel(f: Function, near: Real, far: Real, seen: Real, tolerance: float, depth: int = 0) -> Real:
    middle, half = (near + far) / 2, abs(far - near) / 2
    coarse, fine = (half * mp.fdot((w, f(middle + half * x)) for x, w in _nodes(d)) for d in (3, 4))
    if abs(fine - coarse) <= tolerance * (seen + abs(fine)):
        return fine
    if depth > 100:
        raise ArithmeticError("no integral")
    first = _panel(f, near, middle, seen + abs(fine), tolerance, depth + 1)
    return first + _panel(f, middle, far, seen + abs(first), tolerance, depth + 1)


def integrate(
    f: Function,
    limits: tuple[Real, Real],
    centre: Real,
    width: Real,
    cuts: Sequence[Real] = (),
    tolerance: float = 1e-14,
) -> Real:
    """Integrate a single hump, outwards from `centre` in panels that double.

    `mp.quad` controls absolute error, which says nothing about a tail of 1e-100. Here `tolerance` is
    relative, and bounds the 12-point rule while the 24-point one is returned.
    """
    start = min(max(centre, limits[0]), limits[1])
    total = mpf(0)
    for sign, end in (1, limits[1]), (-1, limits[0]):
        near, step = start, 2 * width
        while near != end:
            far = end if step >= abs(end - near) else near + sign * step
            inner = sorted((c for c in cuts if min(near, far) < c < max(near, far)), reverse=sign < 0)
            before = total
            for a, b in pairwise([near, *inner, far]):
                total += _panel(f, a, b, abs(total), tolerance)
            if total and abs(f(far)) * step + abs(total - before) * 1e-12 < 1e-6 * tolerance * abs(total):
                break
            if step > 1e30 * width:
                raise ArithmeticError("the integrand does not decay")
            near, step = far, 2 * step
    return total


def derivatives(f: Callable[[Any], Real], x: Any) -> tuple[Any, Any]:
    """Gradient and Hessian by central differences, which 50 digits make safe."""
    n, h, middle = len(x), mpf(10) ** -12, f(x)
    steps = [mp.eye(n)[:, i] * h for i in range(n)]
    up, down = [f(x + e) for e in steps], [f(x - e) for e in steps]
    hessian = mp.diag([(u + d - 2 * middle) / h**2 for u, d in zip(up, down, strict=True)])
    for i in range(n):
        for j in range(i):
            both = (f(x + steps[i] + steps[j]) + f(x - steps[i] - steps[j]) - 2 * middle) / h**2
            hessian[i, j] = hessian[j, i] = (both - hessian[i, i] - hessian[j, j]) / 2
    return mp.matrix([(u - d) / (2 * h) for u, d in zip(up, down, strict=True)]), hessian


def maximise(f: Callable[[Any], Real], start: Sequence[Real]) -> tuple[Any, Any]:
    """The peak of a log likelihood, and the inverse of the observed information there."""
    x = mp.matrix(start)
    for _ in range(60):
        gradient, hessian = derivatives(f, x)
        curvatures, axes = mp.eigsy(-hessian)
        # Absolute curvatures keep the step uphill where the surface is not concave.
        inverse = axes * mp.diag([1 / abs(c) for c in curvatures]) * axes.T
        step = inverse * gradient
        if mp.norm(step) < 1e-16 and min(curvatures) > 0:
            return x, inverse
        step /= max(1, mp.norm(step))
        height = f(x)
        while f(x + step) < height - 1e-30:
            step /= 2
        x += step
    raise ArithmeticError("no peak")
