"""The page in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from memstrata.records import forgetting
from memstrata.server.ui import Door, ui_app

MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>deploy</b></pre>"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the browser tests need `chromium` on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def link(ctx, start):
    door = Door(ctx)
    return f"{start(lambda port: ui_app(door, port))}/#token={door.new_token()}"


@pytest.fixture
def visit(browser, link):
    """Open the page. A script error, a broken policy or a request elsewhere fails the test."""
    context = browser.new_context(viewport={"width": 1360, "height": 860})
    page, faults = context.new_page(), []
    origin = link.partition("#")[0]
    expect.set_options(timeout=20_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))

    def open_page():
        page.goto(link)
        expect(page.locator(".bulk [role=status]")).not_to_be_empty()
        return page

    yield open_page
    context.close()
    assert faults == []


def rows(page):
    return page.locator(".row .text")


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name, exact=True).click()


def test_the_link_works_once_and_the_session_survives_a_reload(m, visit, browser, link):
    m.remember("Use uv")
    page = visit()
    assert "token" not in page.url
    page.reload()
    expect(rows(page)).to_have_text(["Use uv"])
    with browser.new_context() as elsewhere:
        stranger = elsewhere.new_page()
        stranger.goto(link)
        expect(stranger.get_by_text("This page needs a new link")).to_be_visible()
        assert "Use uv" not in stranger.content()


def test_a_hit_shows_its_reasons_curve_sources_and_history(m, ctx, clock, visit):
    m.remember("Lunch is at noon")
    source = m.raw("the tunnel dropped again")
    m.remember("Deploys need the old VPN", "note", key="vpn", derived_from=[source.id])
    note = m.remember("Deploys need the office VPN", key="vpn")
    clock.advance(days=60)
    page = visit()
    page.get_by_role("searchbox").fill("how do I deploy?")
    expect(page.locator("mark")).to_have_text(["Deploys"])
    rows(page).click()
    expect(page.get_by_role("region", name="Why it was found")).to_contain_text("query's words")
    expect(page.get_by_role("img", name="Strength is 50% now")).to_be_visible()
    expect(page.locator(".history del")).to_have_text("old")
    expect(page.locator(".history ins")).to_have_text("office")
    page.get_by_role("region", name="Provenance").get_by_role("link").click()
    expect(page.locator(".content")).to_have_text("the tunnel dropped again")
    expect(page.locator(".graph")).to_contain_text("Deploys need the office VPN")
    assert m.show(note.id).access_count == 0


def test_everything_can_be_done_by_keyboard(m, visit):
    older, newer = m.remember("First"), m.remember("Second", author="model")
    page = visit()
    keys, pane = page.keyboard, page.locator(".detail")
    keys.press("j")
    keys.press("c")
    expect(pane).to_contain_text("Confirmed")
    keys.press("p")
    expect(pane).to_contain_text("It is protected")
    keys.press("e")
    keys.press("Control+a")
    keys.type("Second, corrected")
    keys.press("Control+Enter")
    expect(rows(page)).to_have_text(["Second, corrected", "First"])
    keys.press("ArrowDown")
    keys.press("a")
    expect(rows(page)).to_have_text(["Second, corrected"])
    keys.press("n")
    keys.type("Third")
    keys.press("Control+Enter")
    expect(page.locator(".content")).to_have_text("Third")
    keys.press("Delete")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    expect(page.get_by_role("button", name="Forget for good")).to_be_enabled()
    keys.press("Tab")
    keys.press("Enter")
    expect(rows(page)).to_have_text(["Second, corrected"])
    keys.press("4")
    expect(page.get_by_role("heading", name="Need for attention")).to_be_visible()
    keys.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    kept = m.show(newer.id)
    assert (kept.protected, kept.verification) == (True, "confirmed")
    assert m.show(older.id).state == "archived"


def test_many_are_archived_brought_back_and_forgotten_at_once(m, visit):
    for n in range(4):
        m.remember(f"Fact {n}")
    page = visit()
    boxes = page.locator(".row input")
    boxes.nth(0).click()
    boxes.nth(2).click(modifiers=["Shift"])
    press(page, "Archive", ".bulk")
    expect(rows(page)).to_have_text(["Fact 0"])
    press(page, "Undo")
    expect(rows(page)).to_have_count(4)
    page.get_by_label("Select all shown").check()
    press(page, "Forget", ".bulk")
    press(page, "Cancel")
    assert len(m.list()) == 4
    press(page, "Forget", ".bulk")
    press(page, "Forget for good")
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    assert m.list(state=["active", "archived"]) == []


def test_forgetting_offers_related_memories_and_takes_only_those_ticked(m, visit):
    sources = [m.raw("ticked source"), m.raw("spared source")]
    m.remember("The conclusion", derived_from=[source.id for source in sources])
    page = visit()
    rows(page).first.click()
    press(page, "Forget", ".detail")
    page.get_by_role("dialog").get_by_label("ticked source").check()
    press(page, "Forget for good")
    expect(rows(page)).to_have_text(["spared source"])


def test_a_change_made_elsewhere_is_never_overwritten_unseen(m, ctx, visit):
    memory = m.remember("port 8080", key="port")
    page = visit()
    rows(page).click()
    press(page, "Edit", ".detail")
    page.get_by_role("textbox", name="Text").fill("port 7070")
    m.remember("port 9090", key="port")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("port 9090")
    assert m.show(memory.id).content == "port 9090"
    press(page, "Save")
    expect(page.locator(".content")).to_have_text("port 7070")
    forgetting.protect(ctx, memory.id)
    press(page, "Archive", ".detail")
    expect(page.get_by_role("alert")).to_contain_text("conflict")
    assert m.show(memory.id).state == "active"


def test_suggestions_are_accepted_dismissed_and_reworded(m, visit):
    for mine, proposed in [("port 80", "port 90"), ("Use uv", "Use pip"), ("At 9", "At 10")]:
        m.remember(mine, key=mine)
        m.remember(proposed, key=mine, author="model")
    page = visit()
    page.get_by_role("link", name="Inbox 3").click()
    expect(page.locator("ins")).to_have_text(["90", "pip", "10"])
    page.keyboard.press("j")
    page.keyboard.press("a")
    expect(page.locator("ins")).to_have_text(["pip", "10"])
    page.keyboard.press("d")
    expect(page.locator("ins")).to_have_text(["10"])
    press(page, "Reword")
    page.get_by_role("textbox").fill("At 11")
    press(page, "Accept", "dialog")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert {memory.content for memory in m.list()} == {"port 90", "Use uv", "At 11"}


def test_scrolling_pages_on_and_the_slider_shows_what_load_prints(m, visit):
    for n in range(60):
        m.remember(f"Rule {n} is to keep the build green")
    page = visit()
    expect(rows(page)).to_have_count(50)
    page.locator(".results").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    expect(rows(page)).to_have_count(60)
    page.keyboard.press("3")
    lines = page.locator(".block > *")
    expect(lines).to_have_text(m.load_text(track_access=False).split("\n"))
    page.get_by_role("slider").press("Home")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(lines).to_have_text(m.load_text(300, track_access=False).split("\n"))
    assert {memory.access_count for memory in m.list()} == {0}


def test_markup_is_shown_as_text_in_every_view(m, visit):
    source = m.raw(MARKUP)
    m.remember(MARKUP, key=MARKUP, tags=[MARKUP], derived_from=[source.id])
    m.remember(f"{MARKUP} again", key=MARKUP, author="model")
    page = visit()

    def shows_text(selector):
        expect(page.locator(selector).first).to_contain_text("<img src=x")
        assert page.locator("main, dialog").locator("img, b").count() == 0

    page.get_by_role("searchbox").fill("deploy (")
    expect(page.locator("mark")).to_have_count(2)
    shows_text(".row")
    rows(page).first.click()
    shows_text(".graph")
    press(page, "Forget", ".detail")
    shows_text("dialog")
    press(page, "Cancel")
    page.get_by_role("link", name="Inbox").click()
    shows_text(".card")
    page.get_by_role("link", name="Agent").click()
    expect(page.locator(".block a")).to_contain_text("onerror")
    assert page.locator("main img").count() == 0
    assert page.title() != "ran"


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    page = visit()
    expect(page.locator("main")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("main")).not_to_have_css("background-color", "rgb(255, 255, 255)")
    press(page, "Switch theme")
    page.reload()
    expect(page.locator("main")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_another_project_can_be_picked_and_a_phone_gets_one_pane(m, open_stack, tmp_path, visit):
    (tmp_path / "other").mkdir()
    open_stack(workspace=tmp_path / "other").remember("Of the other " + "x" * 300)
    m.remember("Of this one")
    page = visit()
    page.set_viewport_size({"width": 375, "height": 700})
    page.locator("#project").select_option(label="other")
    page.get_by_text("Of the other").click()
    expect(page.locator(".content")).to_be_visible()
    expect(rows(page)).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    press(page, "Close")
    expect(rows(page)).to_be_visible()


def test_the_editor_says_what_was_taken_out(m, visit):
    m.remember("Log in")
    page = visit()
    rows(page).click()
    press(page, "Edit", ".detail")
    page.get_by_role("textbox", name="Text").fill("Log in <private>as the boss")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("never closed")
