"""Small requests stay fast while large ones fill the server."""

import multiprocessing
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import pytest
from payloads import ALL_RATED, BATCH, POSTERIOR, UPDATE, batch, update
from service import GIB, MIB, Endpoint, Reply, wait_until

CLIENTS, ROWS = 24, 300_000


def time_batch(endpoint):
    body, began = batch(ROWS), time.monotonic()
    assert endpoint.drain(BATCH, body).body.endswith(ALL_RATED)
    return time.monotonic() - began


def flood(port, seconds):
    body = batch(ROWS)
    end = time.monotonic() + seconds

    def client(_):
        statuses = Counter()
        while time.monotonic() < end:
            reply = Endpoint(port).drain(BATCH, body)
            statuses[reply.status] += 1
            if reply.status == 429:
                time.sleep(int(reply.headers["retry-after"]))
            else:
                assert reply.body.endswith(ALL_RATED), reply
        return statuses

    with ThreadPoolExecutor(CLIENTS) as clients:
        return sum(clients.map(client, range(CLIENTS)), Counter())


@pytest.mark.parametrize("seconds", [10, pytest.param(60, marks=pytest.mark.slow)])
def test_small_updates_and_health_checks_succeed_among_large_batches(start, figure, seconds):
    server, latencies = start(), []
    alone = statistics.median(time_batch(server) for _ in range(5))
    # The flood has a process of its own, so that the latencies hold no wait for Python's lock.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        flooding = pool.submit(flood, server.port, seconds)
        wait_until(lambda: server.metric("costly_requests") >= CLIENTS / 2, "the server is full")
        with closing(server.connection()) as connection:
            while not flooding.done():
                began = time.monotonic()
                connection.request("POST", UPDATE, update())
                reply = Reply.read(connection.getresponse())
                latencies.append(time.monotonic() - began)
                assert (reply.status, reply.json()["posterior"]) == (200, POSTERIOR)
                if len(latencies) % 20 == 0:
                    assert [server.request(path).status for path in ("/healthz", "/readyz")] == [200, 200]
                time.sleep(0.005)
        statuses = flooding.result()

    p99, peak = statistics.quantiles(latencies, n=100)[98], server.peak_memory()
    figure(
        f"overload for {seconds} s: one batch alone {alone * 1e3:.0f} ms; batch statuses {dict(statuses)}; "
        f"{len(latencies)} updates, median {statistics.median(latencies) * 1e3:.2f} ms, "
        f"p99 {p99 * 1e3:.1f} ms; peak {peak / MIB:.0f} MiB"
    )
    assert statuses[200] >= CLIENTS and len(latencies) >= 200
    assert p99 < alone / 4
    assert peak < 2 * GIB
