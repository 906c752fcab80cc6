"""/docs works in a real browser that can reach nothing but the server."""

import json
import shutil

import pytest
from payloads import POSTERIOR
from playwright.sync_api import sync_playwright

OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture
def page(start):
    server, chromium, strays = start(), shutil.which("chromium"), []
    assert chromium, "there is no chromium; run tests/system/install"

    def note_stray(request):
        if not request.url.startswith((f"{server.url}/", "data:", "blob:")):
            strays.append(request.url)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[OFFLINE, "--disable-quic"])
        page = browser.new_page()
        page.set_default_timeout(60_000)
        page.on("request", note_stray)
        page.on("pageerror", strays.append)
        page.goto(server.url)
        yield page
        browser.close()
    assert strays == []


def try_out(page, operation):
    page.locator('.opblock-tag[data-tag="gamma-poisson"]').click()
    block = page.locator(f"#operations-gamma-poisson-gamma_poisson_{operation}")
    block.locator(".opblock-summary-control").click()
    block.get_by_role("button", name="Try it out").click()
    return block


def execute(block):
    """The reply as the page shows it."""
    block.get_by_role("button", name="Execute").click()
    shown = block.locator(".live-responses-table .response")
    body = shown.locator(".highlight-code pre").inner_text()
    assert shown.locator(".response-col_status").inner_text() == "200", body
    return json.loads(body)


def test_the_prefilled_update(page):
    assert execute(try_out(page, "update"))["posterior"] == POSTERIOR


def test_the_prefilled_table(page):
    block = try_out(page, "portfolio")
    block.get_by_label("Request content type").select_option("text/csv")
    assert [group["key"] for group in execute(block)["groups"]] == [["A"], ["B"], ["C"]]


def test_an_uploaded_table(page):
    block = try_out(page, "portfolio")
    table = {"name": "book.csv", "mimeType": "text/csv", "buffer": b"risk,events,exposure\nX,1,9\nY,30,8\n"}
    block.locator("input[type=file]").set_input_files(table)
    assert [group["key"] for group in execute(block)["groups"]] == [["X"], ["Y"]]
