"""The accuracy promise, and the case format."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from oracle.numeric import Json, Real

# What rounding the inputs, and the posterior to doubles, can move a number by.
ROUNDING = 4 * sys.float_info.epsilon
LOOSEST = 1e-8


@dataclass(frozen=True)
class Near:
    value: Real
    tolerance: Real


def promise(shapes: Iterable[Real] = (), tail: Real = 0.5) -> float:
    """The relative error allowed at these shapes, this far into a tail."""
    low, high = min(sizes := [1, *shapes]), max(sizes)
    if low >= 0.5 and high <= 500 and tail >= 1e-4:
        return 1e-12
    return 1e-10 if low >= 1e-3 and high <= 1e9 and tail >= 1e-12 else LOOSEST


def near(value: Real, relative: Real, slack: Real = 0) -> Near | None:
    return None if value is None else Near(value, relative * abs(value) + slack)


def logarithm(value: Real, relative: Real) -> Near | None:
    """A relative error in a probability is an absolute one in its log."""
    return near(value, relative, relative)


def representable(value: Real) -> bool:
    return bool(sys.float_info.min <= abs(value) <= sys.float_info.max)


def rows(reply: Any, pointer: str = "") -> Iterator[list[Any]]:
    if isinstance(reply, dict | list):
        for step, value in reply.items() if isinstance(reply, dict) else enumerate(reply):
            yield from rows(value, f"{pointer}/{step}")
    elif not isinstance(reply, Near):
        yield [pointer, reply]
    elif reply.value == 0 or representable(reply.value):
        yield [pointer, float(reply.value), float(f"{float(reply.tolerance):.2g}")]


def case(subject: str, operation: str, label: str, body: Json, reply: Json) -> Json:
    return {
        "name": f"{subject} {operation}: {label}",
        "path": f"/v1/{subject}/{operation}",
        "body": body,
        "expect": list(rows(reply)),
    }
