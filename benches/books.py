"""Time the jobs that estimate from a whole book: a fit, a renewal and the credibility models.

`python benches/books.py` needs a release build, curl and requirements.txt.
"""

import argparse
import json
from collections.abc import Iterator

import numpy as np
import polars as pl
from service import serve
from tables import saved

ROUNDS = 7


def counts(risks: int, years: int, rng: np.random.Generator) -> pl.DataFrame:
    risk = np.repeat(np.arange(risks), years)
    exposure = rng.uniform(0.05, 1, len(risk)).round(6)
    events = rng.poisson(exposure * rng.gamma(2, 0.08, risks)[risk])
    period = 2025 + np.arange(len(risk)) % years
    return pl.DataFrame({"risk": risk, "period": period, "events": events, "exposure": exposure})


def amounts(risks: int, years: int, rng: np.random.Generator) -> pl.DataFrame:
    risk = np.repeat(np.arange(risks), years)
    weight = rng.uniform(1, 100, len(risk)).round(2)
    value = (rng.gamma(5, 20, risks)[risk] + rng.normal(0, 100, len(risk)) / weight**0.5).round(3)
    year = 2020 + np.arange(len(risk)) % years
    return pl.DataFrame({"sector": risk // 100, "risk": risk, "year": year, "value": value, "weight": weight})


def jobs(rng: np.random.Generator) -> Iterator[tuple[str, str, bytes]]:
    """Each job's name, path and body."""
    rows = [{"totals": row} for row in counts(50_000, 1, rng).select("events", "exposure").to_dicts()]
    yield "fit of 50,000 rows", "gamma-poisson/fit", json.dumps({"rows": rows}).encode()

    table = saved(counts(400_000, 2, rng), "csv")
    for name, query in [
        ("fitted portfolio", ""),
        ("with a discount", "&discount=0.8"),
        ("with caps and rebalancing", "&cap.min=0.1&cap.max=0.4&rebalance=true"),
        ("with a back-test", "&holdout=last"),
    ]:
        yield name, f"gamma-poisson/portfolio?by=risk{query}", table

    table = saved(amounts(100_000, 5, rng), "csv")
    for name, query in [
        ("Bühlmann–Straub", "by=risk"),
        ("hierarchy", "by=sector,risk"),
        ("regression", "by=risk&time=year&predict_at=2025"),
    ]:
        yield name, f"credibility/portfolio?{query}", table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="target/release/conjugate")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with serve(options.program) as service:
        for name, path, body in jobs(np.random.default_rng(options.seed)):
            least = min(service.seconds(f"/v1/{path}", body) for _ in range(ROUNDS))
            print(f"{name:28} {1e3 * least:7.1f} ms", flush=True)


if __name__ == "__main__":
    main()
