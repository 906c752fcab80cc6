"""Running out of file descriptors delays new connections and harms nothing else."""

import resource
import time
from contextlib import ExitStack

from payloads import UPDATE, update
from service import receive, wait_until


def test_the_server_outlives_its_last_descriptor(start):
    server, body = start(), update()
    server.cap(resource.RLIMIT_NOFILE, 40)
    with server.begin(UPDATE, body, sent=-1) as early, ExitStack() as crowd:
        for _ in range(100):
            crowd.enter_context(server.connect())
        wait_until(lambda: "cannot accept" in server.log.read_text(), "the descriptors run out")

        before = server.cpu_seconds()
        time.sleep(1)
        assert server.cpu_seconds() - before < 0.3, "the accept loop spins"

        early.sendall(body[-1:])
        assert receive(early).status == 200
        with server.begin(UPDATE, body) as late:
            crowd.close()
            assert receive(late).status == 200
    assert server.stop() == 0
