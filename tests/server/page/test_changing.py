"""Changing memories: only the one that was meant, and with nothing lost."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import Client, StdioServerParameters
from playwright.sync_api import expect

from tests.support.page import button, hold, keys, press, rows, settle


def active(m):
    return [memory.content for memory in m.list(limit=None)]


@pytest.fixture
def three(m):
    return [m.remember(text) for text in ("First", "Second", "Third")]


@pytest.fixture
def agent(command):
    """Call a tool of `memstrata mcp`, which runs in a process of its own."""
    server = StdioServerParameters(
        command=command[0], args=[*command[1:], "mcp"], env={**os.environ}
    )

    async def call(name, arguments):
        async with Client(server) as client:
            result = await client.call_tool(name, arguments)
        assert not result.is_error, result.content

    # Playwright runs an event loop in this thread.
    with ThreadPoolExecutor(1) as thread:
        yield lambda name, **arguments: thread.submit(asyncio.run, call(name, arguments)).result()


def test_everything_can_be_done_by_keyboard(m, visit):
    older, newer = m.remember("First"), m.remember("Second", author="model")
    page = visit()
    pane = page.locator(".detail")
    keys(page, "j")
    keys(page, "c")
    expect(pane).to_contain_text("Confirmed")
    keys(page, "p")
    expect(pane).to_contain_text("It is protected")
    keys(page, "e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Second, corrected")
    page.keyboard.press("Control+Enter")
    expect(rows(page)).to_have_text(["Second, corrected", "First"])
    keys(page, "ArrowDown")
    keys(page, "a")
    expect(rows(page)).to_have_text(["Second, corrected"])
    keys(page, "n")
    page.keyboard.type("Third")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".content")).to_have_text("Third")
    keys(page, "Delete")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    expect(page.get_by_role("button", name="Forget for good")).to_be_enabled()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(rows(page)).to_have_text(["Second, corrected"])
    keys(page, "4")
    expect(page.get_by_role("heading", name="Need for attention")).to_be_visible()
    keys(page, "/")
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


def test_a_change_made_elsewhere_is_never_overwritten_unseen(m, visit):
    memory = m.remember("port 8080", key="port")
    page = visit()
    rows(page).click()
    press(page, "Edit", ".detail")
    page.get_by_role("textbox", name="Text").fill("port 7070")
    m.remember("port 9090", key="port")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("9090")
    assert m.show(memory.id).content == "port 9090"
    press(page, "Save over it")
    expect(page.locator(".content")).to_have_text("port 7070")


def test_the_editor_says_what_was_taken_out(m, visit):
    m.remember("Log in")
    page = visit()
    rows(page).click()
    press(page, "Edit", ".detail")
    page.get_by_role("textbox", name="Text").fill("Log in <private>as the boss")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("never closed")


def test_a_double_click_archives_one_memory_however_soon_the_server_answers(m, three, visit):
    page = visit()
    rows(page).first.click()
    button(page, "Archive", ".detail").dblclick()
    expect(rows(page)).to_have_text(["Second", "First"])
    # The second click of another, once the page has been drawn again.
    rows(page).first.click()
    press(page, "Archive", ".detail")
    button(page, "Restore").hover()
    settle(page)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    settle(page)
    expect(page.locator(".content")).to_have_text("Second")
    assert active(m) == ["First"]


def test_nothing_else_is_changed_while_a_change_is_under_way(m, three, visit):
    page = visit()
    release = hold(page, "**/v1/bulk?*")
    with page.expect_request("**/v1/bulk?*"):
        keys(page, "j", "a")
    page.keyboard.type("jaja")
    expect(page.locator(".content")).to_have_text("First")
    assert release() == 1
    settle(page)
    assert active(m) == ["Second", "First"]


def test_a_key_acts_on_the_memory_just_moved_to_though_it_is_still_being_read(m, three, visit):
    page = visit()
    keys(page, "j")
    expect(page.locator(".curve")).to_be_visible()
    release = hold(page, "**/history?*")
    keys(page, "j", "a")
    expect(rows(page)).to_have_text(["Third", "First"])
    release()
    keys(page, "j")
    expect(page.locator(".content")).to_have_text("First")


def test_a_key_acts_on_the_ticked_rows_only_when_their_buttons_show_it(m, three, visit):
    page = visit()
    page.get_by_label("Select Third").check()
    page.get_by_role("link", name="First").click()
    expect(page.locator("[data-keys] .content")).to_have_text("First")
    keys(page, "a")
    expect(rows(page)).to_have_text(["Third", "Second"])
    keys(page, "k", "x")
    expect(page.locator("[data-keys]")).to_contain_text("2 selected")
    keys(page, "a")
    expect(rows(page)).to_have_count(0)
    keys(page, "u")
    expect(rows(page)).to_have_text(["Third", "Second"])


def test_a_new_memory_goes_to_the_project_that_is_shown(m, other, visit, new_link):
    m.remember("Of this one")
    other.remember("Of the other")
    page = visit()
    page.locator("#project").select_option(label="other")
    expect(rows(page)).to_have_text(["Of the other"])
    with page.expect_response("**/session?*"):
        page.goto(new_link())
    expect(page.locator("h1 .project")).to_have_text("other")
    press(page, "New")
    page.get_by_role("textbox", name="Text").fill("Written here")
    page.go_back()
    page.go_back()
    expect(page.locator("h1 .project")).to_have_text("work")
    expect(page.get_by_role("dialog")).to_contain_text("Only other")
    press(page, "Remember")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert (active(m), active(other)) == (["Of this one"], ["Written here", "Of the other"])


def test_the_first_memory_makes_the_folder_a_project_which_the_address_then_names(m, visit):
    page = visit()
    keys(page, "n")
    page.keyboard.type("Use uv")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".row .line")).to_have_text("factMar 2, 2026")
    expect(page.locator(".detail > header")).to_contain_text("work")
    assert f"project={m.projects.list()[0].id}" in page.url


def test_an_agent_edits_and_then_archives_the_memory_in_the_editor(m, agent, visit):
    memory = m.remember("port 80", author="model")
    page = visit()
    keys(page, "j", "e")
    page.get_by_role("textbox", name="Text").fill("port 70")
    agent("memory_edit", id=memory.id, revision=1, content="port 90")
    press(page, "Save")
    expect(page.locator(".problem ins")).to_have_text("90")
    agent("memory_archive", id=memory.id, revision=2)
    press(page, "Save over it")
    expect(page.locator(".problem")).to_contain_text("was archived while you were editing")
    assert (m.show(memory.id).content, m.show(memory.id).state) == ("port 90", "archived")
    press(page, "Restore and save")
    expect(rows(page)).to_have_text(["port 70"])


def test_a_draft_outlives_its_memory(m, visit):
    memory = m.remember("port 80", "decision")
    page = visit()
    keys(page, "j", "e")
    page.get_by_role("textbox", name="Text").fill("port 70")
    m.delete(memory.id)
    press(page, "Save")
    press(page, "Save as a new memory")
    expect(rows(page)).to_have_text(["port 70"])
    assert m.list()[0].kind == "decision"


def test_an_episode_is_edited_and_untouched_fields_stay_as_another_left_them(m, visit):
    episode = m.episode("Ship it", "It broke", lessons=["Test first"])
    page = visit()
    keys(page, "j", "e")
    page.get_by_label("Outcome").fill("It shipped")
    page.get_by_label("Lessons").fill("Test first\n\n Migrate, then deploy ")
    m.edit(episode.id, "Ship the cart", tags=["a, b"])
    press(page, "Save")
    press(page, "Save over it")
    expect(page.locator(".detail > header")).to_contain_text("It shipped")
    saved = m.show(episode.id)
    assert (saved.content, saved.tags) == ("Ship the cart", ("a, b",))
    assert saved.details["lessons"] == ["Test first", "Migrate, then deploy"]


def test_escape_asks_before_it_discards_a_draft(m, visit):
    page = visit()
    keys(page, "n")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    keys(page, "n")
    page.keyboard.type("A draft")
    for _ in range(5):
        page.keyboard.press("Escape")
    expect(page.get_by_role("dialog", name="Discard what you typed?")).to_be_visible()
    expect(page.locator("textarea")).to_have_value("A draft")
    press(page, "Discard")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_one_conflict_leaves_undo_for_the_rest_and_the_list_where_it_was(m, visit):
    for n in range(120):
        m.remember(f"Fact {n}", key=str(n))
    page = visit()
    results = page.locator(".results")
    results.evaluate("list => list.scrollTo(0, list.scrollHeight)")
    for n in (42, 41, 40):
        page.get_by_label(f"Select Fact {n}", exact=True).check()
    release = hold(page, "**/v1/bulk?*")
    with page.expect_request("**/v1/bulk?*"):
        press(page, "Archive", ".bulk")
    m.remember("Fact 41, changed", key="41")
    release()
    expect(page.get_by_role("alert")).to_contain_text(
        "Archived 2 memories. “Fact 41” was left alone. It was changed elsewhere just now."
    )
    expect(page.get_by_label("Select Fact 41, changed")).to_be_checked()
    expect(page.get_by_label("Select Fact 41, changed")).to_be_in_viewport()
    press(page, "Undo")
    expect(page.get_by_label("Select Fact 40", exact=True)).to_be_in_viewport()
    assert len(active(m)) == 120


def test_many_copies_can_be_filtered_and_ticked_at_once(m, other, visit):
    said = "The staging door code is 4471 9920"
    for stack in (m, other):
        stack.ingest(
            {"conversation": f"c{n}", "role": "assistant", "text": f"{said} ({n})"}
            for n in range(30)
        )
    m.remember(said)
    page = visit()
    keys(page, "j", "Delete")
    expect(page.locator(".choices label")).to_have_count(60)
    page.get_by_label("Filter").fill("other")
    expect(page.locator(".choices label:visible").first).to_contain_text("other · Mar 2, 2026")
    page.get_by_label("Tick all 30").check()
    press(page, "Forget for good")
    expect(page.get_by_text("Forgot 31 memories.")).to_be_visible()
    assert (len(active(m)), active(other)) == (30, [])


def test_errors_are_in_plain_words(m, visit):
    m.forget_memory(m.remember("port 80", key="port").id)
    m.remember("port 90", key="port", protected=True)
    page = visit()
    alert = page.locator("#toasts [role=alert]")
    keys(page, "j", "a")
    expect(alert).to_have_text("“port 90” was left alone. It is protected. Unprotect it first.")
    page.get_by_label("State").select_option("archived")
    page.get_by_role("link", name="port 80").click()
    press(page, "Restore")
    expect(alert).to_contain_text("Another memory now has its key, 'port'.")
    press(page, "New")
    page.get_by_role("textbox", name="Text").fill("   ")
    press(page, "Remember")
    expect(page.locator(".problem")).to_contain_text("The text is empty")
    page.get_by_label("Tags").fill(",".join(map(str, range(1001))))
    press(page, "Remember")
    expect(page.locator(".problem")).to_have_text("There are too many tags.")
