"""On SIGTERM readiness fails, accepted requests finish and the process exits."""

import json
import select

from payloads import AGGREGATE, ALL_RATED, BATCH, UNBOUNDED, UPDATE, aggregate, batch, padded, update
from service import MIB, receive, wait_until


def test_readiness_fails_while_requests_are_still_served(start):
    server = start("--drain-delay", "100")
    assert server.request("/readyz").status == 200
    server.process.terminate()
    wait_until(lambda: server.request("/readyz").status == 503, "readiness fails")
    assert server.request("/healthz").status == 200
    reply = server.request(UPDATE, update())
    assert (reply.status, reply.headers["connection"]) == (200, "close")


def test_accepted_requests_finish_before_the_exit(start):
    server, body = start(), padded(MIB)
    with (
        server.begin(UPDATE, body, sent=-1) as uploading,
        server.begin(BATCH, batch(100_000)) as downloading,
        server.begin(UPDATE, update()) as idle,
    ):
        assert receive(idle).status == 200
        assert select.select([downloading], [], [], 30)[0]
        server.process.terminate()
        wait_until(lambda: not server.accepts(), "the port closes")
        uploading.sendall(body[-1:])
        assert receive(uploading).status == 200
        assert receive(downloading).body.endswith(ALL_RATED)
        # Sooner than the idle timeout: a connection with no request must not hold the exit up.
        assert server.process.wait(15) == 0
    assert json.loads(server.log.read_text().splitlines()[-1])["finished"] is True


def test_the_shutdown_timeout_ends_a_request_that_goes_on(start):
    server = start("--shutdown-timeout", "1", *UNBOUNDED)
    with server.begin(AGGREGATE, aggregate(100_000)):
        wait_until(lambda: server.metric("costly_requests") == 1, "the work is under way")
        server.process.terminate()
        assert server.process.wait(20) == 0
    assert json.loads(server.log.read_text().splitlines()[-1])["finished"] is False
