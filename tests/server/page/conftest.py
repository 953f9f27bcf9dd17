"""The page in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from memstrata.server.ui import Door, ui_app
from tests.support.page import settle


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the browser tests need `chromium` on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_link(ctx, start):
    door = Door(ctx)
    url = start(lambda port: ui_app(door, port))
    return lambda: f"{url}/#token={door.new_token()}"


@pytest.fixture
def visit(browser, new_link):
    """Open the page. A script error, a broken policy or a request elsewhere fails the test."""
    context = browser.new_context(viewport={"width": 1360, "height": 860})
    page, faults = context.new_page(), []
    expect.set_options(timeout=20_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))

    def open_page(view=None, link=None):
        link = link or new_link()
        origin = link.partition("#")[0]
        page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
        page.goto(link)
        expect(page.locator(".bulk [role=status]")).not_to_be_empty()
        if view:
            page.get_by_role("navigation").get_by_role("link", name=view).click()
            settle(page)
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def other(open_stack, git, tmp_path):
    """The same stack, from the folder of another project."""
    return open_stack(workspace=git(tmp_path / "other", "init"))
