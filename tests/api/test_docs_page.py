"""A newcomer goes from / to /docs in a real browser, and deals there without typing anything but a key."""

import json

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import need


@pytest.mark.slow
def test_a_newcomer_deals_from_the_docs_page(server):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=need("chromium")).new_page()
        page.set_default_timeout(60_000)
        complaints, requests = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))

        def execute(operation):
            block = page.locator(f".opblock[id$='-{operation}']")
            if "is-open" not in block.get_attribute("class"):
                block.locator(".opblock-summary-control").click()
            with page.expect_response(lambda reply: "/v1/" in reply.url) as reply:
                block.get_by_role("button", name="Execute").click()
            assert reply.value.ok, reply.value.text()
            expect(block.locator(".live-responses-table")).to_be_visible(timeout=60_000)
            return json.loads(reply.value.text())

        page.goto(server.url)
        expect(page.get_by_role("heading", name="Where keys come from")).to_be_visible()
        for link in page.get_by_role("link").all():
            assert server.send("GET", link.get_attribute("href"), None).status_code == 200
        page.get_by_role("link", name="API docs").click()
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".auth-container input").fill(server.site.keys["dealer"])
        page.get_by_role("button", name="Apply credentials").click()
        page.locator(".auth-btn-wrapper").get_by_role("button", name="Close").click()

        deal = execute("create")
        assert execute("shuffle")["id"] == deal["id"]
        assert len(execute("draw")["drawn"]) == 2
        page.locator(".opblock[id$='-create'] .examples-select select").select_option(index=1)
        game = execute("create")
        assert execute("shuffle")["id"] == game["id"]
        assert execute("decide")["status"] == "closed"
        assert execute("verify_proof")["verdict"] == "verified"
        assert not complaints
        assert all(url.removeprefix("blob:").startswith(f"{server.url}/") for url in requests)
