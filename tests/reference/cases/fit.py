"""`fit` by marginal likelihood."""

from collections.abc import Iterator
from random import Random

from mpmath import mpf
from oracle.catalogue import PAIRS
from oracle.fitting import fit
from oracle.numeric import Json

from . import describe
from .draw import CENSORABLE, CORE, Setting, between, short
from .expect import LOOSEST, case, logarithm, near


def _case(s: Setting, label: str, rows: list[Json], pinned: bool = False) -> Json:
    pair, body = s.pair, s.body(method="ml", rows=rows)
    start = pair.prior(s.prior(4, 0))
    if pinned and (structure := pair.structure(start)):
        body["mean"] = short(structure.mean, 3)
    found = fit(pair, rows, start, mpf(body["mean"]) if pinned else None)
    reply = {
        "homogeneous": False,
        "prior": describe.parameters(pair.family, found.prior, LOOSEST),
        # At a peak, an error in the prior leaves the height alone.
        "log_likelihood": logarithm(found.log_likelihood, describe.accuracy(pair, found.prior)),
        "standard_errors": {name: near(error, LOOSEST) for name, error in found.standard_errors.items()},
    }
    if structure := pair.structure(found.prior):
        reply |= {"mean": near(structure.mean, LOOSEST), "k": near(structure.k, LOOSEST)}
    return case(s.name, "fit", label, body, reply)


def _rows(s: Setting, shared: bool) -> list[Json]:
    """Risks that differ by much more than chance, so that the peak is far from the boundary."""
    rng, rows = s.rng, []
    for index in range(12):
        theta, n = s.moved((index - 5.5) * (0.45 if s.located else 0.25)), rng.randint(5, 9)
        if s.name in CENSORABLE and shared:
            row = s.incomplete(theta, n + 3)
        else:
            row = s.observations(theta, n, between(rng, 0.3, 3) if len(s.family.names) == 4 else 1)
        rows.append(row | ({"risks": rng.randint(1, 40)} if shared else {}))
    return rows


def cases(rng: Random) -> Iterator[Json]:
    for name in PAIRS:
        s = Setting(rng, name)
        yield _case(s, "free", _rows(s, shared=False))
        yield _case(s, "shared rows", _rows(s, shared=True))
        if s.pair.structure(s.pair.prior(s.prior(4))):
            yield _case(s, "pinned", _rows(s, shared=False), pinned=True)
            yield _case(s, "pinned, shared rows", _rows(s, shared=True), pinned=True)
        if name in CORE[:3]:
            rows = [s.totals(s.nearby(0.4), int(between(rng, 3, 1e5))) for _ in range(25)]
            yield _case(s, "uneven totals", rows)
