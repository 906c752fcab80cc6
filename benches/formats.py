"""Time `portfolio` for every pair, through each format in and out, on a small and a large book.

`python benches/formats.py` needs a release build, curl and requirements.txt. It prints a table for each size.
"""

import argparse
import json
import urllib.request
from typing import Any

import numpy as np
import polars as pl
from service import Service, serve
from tables import saved

# The format sent, the format asked for, and whether the prior is fitted.
JOBS = [
    ("arrow", "arrow", False),
    ("arrow", "arrow", True),
    *((kind, "arrow", False) for kind in ("csv", "parquet", "xlsx")),
    *(("arrow", kind, False) for kind in ("csv", "parquet", "json", "xlsx")),
]
LINES = 2
# A sheet holds a little over a million lines.
MOST_IN_WORKBOOK = 500_000


def book(example: dict[str, Any], risks: int, rng: np.random.Generator) -> pl.DataFrame:
    """Risks that differ, with the columns of the pair's example."""
    risk = np.repeat(np.arange(risks), LINES)
    level = rng.gamma(4, 0.25, risks)[risk]
    observations = example["observations"]
    columns: dict[str, Any]
    if "events" in observations:
        exposure = rng.uniform(0.05, 1, len(risk)).round(6)
        columns = {"events": rng.poisson(0.2 * level * exposure), "exposure": exposure}
    elif "successes" in observations:
        trials = rng.integers(1, 200, len(risk))
        columns = {"successes": rng.binomial(trials, level / (level + 6)), "trials": trials}
    elif "counts" in observations:
        columns = {"counts": rng.poisson(rng.gamma(3, level))}
    else:
        least = min(observations["values"])
        columns = {"values": (least * (1 + level * rng.exponential(1, len(risk)))).round(2)}
    key = "P" + pl.Series(risk).cast(pl.String).str.zfill(7)
    return pl.DataFrame({"policy": key, **columns})


def query(example: dict[str, Any], owner: str) -> str:
    return "".join(f"&{owner}.{field}={value}" for field, value in example.get(owner, {}).items())


def as_workbook(service: Service, table: pl.DataFrame) -> bytes:
    """The service copies the columns into a sheet, since Python's writers would take minutes."""
    columns = ",".join(table.columns)
    path = f"/v1/normal-normal/portfolio?values=one&likelihood.sd=1&prior.preset=flat&keep={columns}&fields=z"
    ones = table.with_columns(one=1)
    status, _, reply = service.post(f"{path}&format=xlsx", saved(ones, "arrow"), 120)
    if status != 200:
        raise SystemExit(reply.decode())
    return reply


def time_pair(service: Service, pair: dict[str, Any], risks: int, seed: int) -> list[float]:
    """The least milliseconds for each job."""
    example = pair["example"]
    table = book(example, risks, np.random.default_rng(seed))
    path = f"/v1/{pair['name']}/portfolio?by=policy{query(example, 'likelihood')}"
    times = []
    for sent, asked, is_fitted in JOBS:
        lines = table.head(LINES * MOST_IN_WORKBOOK) if "xlsx" in (sent, asked) else table
        body = as_workbook(service, lines) if sent == "xlsx" else saved(lines, sent)
        prior = "" if is_fitted else query(example, "prior")
        rounds = 15 if risks < 10_000 else 2
        times.append(1e3 * min(service.seconds(f"{path}{prior}&format={asked}", body) for _ in range(rounds)))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="*", help="all of them by default")
    parser.add_argument("--risks", type=int, nargs="+", default=[100, 2_000_000])
    parser.add_argument("--program", default="target/release/conjugate")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with serve(options.program) as service:
        with urllib.request.urlopen(f"http://127.0.0.1:{service.port}/v1/pairs") as reply:
            pairs = [pair for pair in json.load(reply)["pairs"] if "portfolio" in pair["operations"]]
        for risks in options.risks:
            names = ("fitted" if is_fitted else f"{sent}>{asked}" for sent, asked, is_fitted in JOBS)
            print(f"{f'{risks} risks, in ms':26}", *(f"{name:>13}" for name in names))
            for pair in pairs:
                if pair["name"] in options.pairs or not options.pairs:
                    times = time_pair(service, pair, risks, options.seed)
                    print(f"{pair['name']:26}", *(f"{time:13.1f}" for time in times), flush=True)


if __name__ == "__main__":
    main()
