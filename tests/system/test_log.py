"""The log is JSON lines, and holds neither the token nor anything from a request but its id."""

import json

from payloads import BATCH, PORTFOLIO, PRIOR, UPDATE, encode, update

TOKEN, GUESS, NAME, AMOUNT = "right-token-qzx", "wrong-token-qzx", "Policyholder-qzx", 918273645546


def test_the_most_detailed_log_holds_no_secret(start):
    server = start("--log-level", "trace", env={"CONJUGATE_TOKEN": TOKEN})
    row = {"id": NAME, "totals": {"events": 1, "exposure": AMOUNT}}
    table = f"{NAME},events,exposure\n{NAME},1,{AMOUNT}\n{NAME},{NAME},1\n".encode()
    exchanges = [
        (BATCH, encode(prior=PRIOR, rows=[row]), TOKEN, 200),
        (BATCH, encode(prior=PRIOR, rows=[row] * 2000), TOKEN, 200),
        (UPDATE, update(**{NAME: AMOUNT}), TOKEN, 422),
        (UPDATE, f"{{{NAME}".encode(), TOKEN, 400),
        (f"{PORTFOLIO}?by={NAME}", table, TOKEN, 422),
        (f"/v1/{NAME}?token={TOKEN}", None, TOKEN, 404),
        (UPDATE, update(), GUESS, 401),
    ]
    expected = []
    for path, body, token, status in exchanges:
        reply = server.request(path, body, {"Authorization": f"Bearer {token}", "User-Agent": NAME})
        assert reply.status == status
        expected.append((reply.headers["x-request-id"], status))
    assert server.stop() == 0

    text = server.log.read_text()
    assert [secret for secret in (TOKEN, GUESS, NAME, str(AMOUNT)) if secret in text] == []
    lines = [json.loads(line) for line in text.splitlines()]
    assert all({"timestamp", "level", "message"} <= line.keys() for line in lines)
    assert [(line["id"], line["status"]) for line in lines if line["message"] == "request"] == expected
