"""The recipe in docs/operating.md for a book too large for one request rates it as one request would."""

import csv
import re
import sqlite3
from contextlib import closing

import pytest
from payloads import BATCH, PORTFOLIO, encode, table
from service import ROOT


def test_grouped_totals_give_the_same_ratings(start):
    server, book = start(), table(30_000, 10_000)
    [script] = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/operating.md").read_text(), re.DOTALL)
    view, histories, _ = script.split(";")
    with closing(sqlite3.connect(":memory:")) as warehouse:
        warehouse.execute("CREATE TABLE book (policy TEXT, claims REAL, years REAL)")
        warehouse.executemany("INSERT INTO book VALUES (?, ?, ?)", csv.reader(book.decode().split()[1:]))
        warehouse.execute(view)
        shared = warehouse.execute(histories).fetchall()
        risks = warehouse.execute("SELECT * FROM totals ORDER BY policy").fetchall()
    assert len(shared) < len(risks) / 2

    rows = [{"totals": {"events": events, "exposure": years}, "risks": n} for events, years, n in shared]
    prior = server.request("/v1/gamma-poisson/fit", encode(rows=rows)).json()["prior"]
    rated = []
    for part in (risks[:4000], risks[4000:]):
        rows = [{"id": name, "totals": {"events": events, "exposure": years}} for name, events, years in part]
        rated += server.request(BATCH, encode(prior=prior, rows=rows)).json()["rows"]

    whole = server.request(f"{PORTFOLIO}?by=policy", book).json()["groups"]
    expected = {group["key"][0]: group["result"]["estimate"] for group in whole}
    assert {row["id"]: row["result"]["estimate"] for row in rated} == pytest.approx(expected, rel=1e-6)
