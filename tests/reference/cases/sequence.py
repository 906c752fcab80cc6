"""`sequence`."""

from collections.abc import Iterator
from random import Random

from oracle.catalogue import PAIRS, pair_for
from oracle.numeric import Json

from . import describe
from .draw import CENSORABLE, CORE, Setting, between, scored
from .expect import case, logarithm


def reply(name: str, body: Json) -> Json:
    pair = pair_for(name, body)
    prior, totals = pair.prior(body["prior"]), pair.totals({})
    periods: list[Json] = []
    for period in body["periods"]:
        aged = tuple(total * body.get("discount", 1) for total in totals)
        before = pair.update(prior, aged) if periods else prior
        totals = pair.pool(aged, pair.totals(period))
        found = {"id": period["id"], "result": describe.result(pair, prior, totals, body)}
        if scored(name, period) and pair.family.proper(before):
            relative = describe.accuracy(pair, before, pair.update(prior, totals))
            found["log_evidence"] = logarithm(pair.log_evidence(before, period), relative)
        periods.append(found)
    return {"periods": periods}


def _case(s: Setting, label: str, prior: Json, data: list[Json], **fields: float) -> Json:
    body = s.body(prior=prior, periods=[{"id": f"t{i}", **d} for i, d in enumerate(data)], **fields)
    return case(s.name, "sequence", label, body, reply(s.name, body))


def cases(rng: Random) -> Iterator[Json]:
    for name in PAIRS:
        s = Setting(rng, name)
        draw = s.incomplete if name in CENSORABLE else s.observations
        yield _case(s, "no discount", s.prior(between(rng, 2, 9)), [draw(s.nearby(), 3) for _ in range(3)])
        # The contract does not say how a maximum ages.
        if name == "pareto-uniform":
            continue
        data = [s.observations(s.nearby(), n) for n in (4, 1, 3, 2)]
        yield _case(s, "discounted", s.prior(between(rng, 2, 9)), data, discount=between(rng, 0.5, 0.95))
        if name in CORE:
            data = [s.totals(s.nearby(0.02), n) for n in (12, 3000, 40)]
            yield _case(s, "totals after a preset", {"preset": "jeffreys"}, data, discount=0.7, level=0.8)
