"""Requests that Schemathesis makes from the committed spec get no 5xx, and replies that match it."""

import json
import re
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import count

import pytest
from service import SPEC, run

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


def fuzz(server, *options, seconds):
    fixed = ["--checks", ",".join(CHECKS), "--generation-database", "none", "--request-timeout", "60"]
    # These judge the generator's own speed, and so fail on a busy machine.
    fixed += ["--suppress-health-check", "all"]
    command = ["schemathesis", "run", SPEC, "--url", server.url, "--no-color", *fixed, *options]
    run(*command, cwd=server.log.parent, seconds=seconds)


def tally(server, figure):
    sent, answered = (server.metric(rf'requests_total\{{.*status="{code}"\}}') for code in (r"\d+", "200"))
    figure(f"schemathesis: {sent:.0f} requests, {answered:.0f} of them answered with 200")
    assert server.metric(r'requests_total\{.*status="5.."\}') == 0
    reached = re.findall(r'route="([^"]+)",status="200"', server.request("/metrics").body.decode())
    assert set(reached) >= json.loads(SPEC.read_text())["paths"].keys()
    return sent


def test_a_short_seeded_run(start, figure):
    server = start()
    fuzz(server, "--phases", "examples,fuzzing", "--max-examples", "10", "--seed", "1", seconds=400)
    assert tally(server, figure) > 1000


@pytest.mark.slow
def test_a_hundred_thousand_requests(start, figure):
    """Two runs at a time, each with its own seed, since making requests costs more than answering them."""
    server, seeds = start(), count(2)
    with ThreadPoolExecutor() as workers:

        def begin(phases):
            options = ["--phases", phases, "--max-examples", "50", "--seed", str(next(seeds))]
            return workers.submit(fuzz, server, *options, seconds=3000)

        running = {begin("examples,coverage"), begin("fuzzing")}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for finished in done:
                finished.result()
                if server.metric(r"requests_total\{.*\}") < 100_000:
                    running.add(begin("fuzzing"))
    assert tally(server, figure) >= 100_000
