"""Finding and reading memories, and staying in one's place."""

import subprocess

from playwright.sync_api import expect

from tests.support.page import button, hold, keys, press, rows, settle

MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>deploy</b></pre>"
VIEWS = ("Memories", "Inbox", "Agent", "Health", "Conversations", "Learned")


def test_the_link_works_once_and_the_session_survives_a_reload(m, visit, browser, new_link):
    m.remember("Use uv")
    link = new_link()
    page = visit(link=link)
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


def test_scrolling_pages_on_and_the_slider_shows_what_load_prints(m, visit):
    for n in range(60):
        m.remember(f"Rule {n} is to keep the build green")
    page = visit()
    expect(rows(page)).to_have_count(50)
    page.locator(".results").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    expect(rows(page)).to_have_count(60)
    keys(page, "3")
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
    m.injector("talk").start()
    m.ingest([{"conversation": "talk", "role": "user", "speaker": "user", "text": MARKUP}])
    page.get_by_role("link", name="Conversations").click()
    rows(page).click()
    shows_text(".message")
    shows_text(".given")
    assert page.title() != "ran"


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    page = visit()
    expect(page.locator("main")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("main")).not_to_have_css("background-color", "rgb(255, 255, 255)")
    press(page, "Switch theme")
    page.reload()
    expect(page.locator("main")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_reload_back_and_a_copied_link_return_to_the_same_place(m, other, visit):
    m.remember("Deploy from this one")
    other.remember("Deploy from the other", "decision")
    other.remember("Deploy on Monday")
    page = visit()
    page.locator("#project").select_option(label="other")
    page.get_by_label("Kind").select_option("decision")
    page.get_by_role("searchbox").press_sequentially("deploy")
    expect(page.locator("mark")).to_have_count(1)
    rows(page).click()

    def is_in_place(tab):
        expect(tab.locator(".content")).to_have_text("Deploy from the other")
        expect(rows(tab)).to_have_text(["Deploy from the other"])
        expect(tab.get_by_role("searchbox")).to_have_value("deploy")
        expect(tab.get_by_label("Kind")).to_have_value("decision")

    is_in_place(page)
    copy = page.context.new_page()
    copy.goto(page.url)
    is_in_place(copy)
    page.reload()
    is_in_place(page)
    for view in VIEWS[1:]:
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(page.locator("h1 .project")).to_have_text("other")
    for _ in VIEWS[1:]:
        page.go_back()
    is_in_place(page)
    page.go_back()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.go_back()
    page.go_back()
    expect(rows(page)).to_have_text(["Deploy from this one"])


def test_an_address_that_names_nothing_leads_somewhere_and_makes_no_project(m, visit):
    m.remember("Use uv")
    page = visit()
    page.goto(page.url.partition("#")[0] + "#/nowhere?project=gone")
    expect(page.get_by_role("alert")).to_contain_text("no such project")
    page.goto(page.url.replace("#/memories?", "#/memories/ffff?kind=odd&state=odd&"))
    expect(page.get_by_text("No such memory")).to_be_visible()
    expect(rows(page)).to_have_text(["Use uv"])
    assert len(m.projects.list()) == 1


def test_a_search_under_the_archived_filter_finds_only_archived_memories(m, visit):
    m.remember("Deploy with Argo")
    m.forget_memory(m.remember("Deploy with Jenkins").id)
    page = visit()
    page.get_by_label("State").select_option("archived")
    page.get_by_role("searchbox").fill("deploy")
    expect(page.locator("mark")).to_have_count(1)
    expect(rows(page)).to_have_text(["Deploy with Jenkins"])


def test_a_write_from_elsewhere_reaches_the_list_and_the_open_memory(m, visit):
    m.remember("port 80", key="port")
    page = visit()
    rows(page).click()
    expect(page.locator(".curve")).to_be_visible()
    m.remember("port 90", key="port")
    m.remember("Use uv")
    expect(page.locator(".content")).to_have_text("port 90")
    expect(rows(page)).to_have_text(["Use uv", "port 90"])


def test_an_idle_page_only_asks_whether_anything_changed(m, visit):
    m.remember("Use uv")
    page = visit()
    expect(page.locator("nav .count").first).to_have_text("1")
    asked = []
    page.on("request", lambda sent: asked.append(sent.url))
    for _ in range(2):
        page.wait_for_event("requestfinished", lambda sent: "/here" in sent.url)
    assert [url for url in asked if "/v1/" in url and "/here" not in url] == []


def test_a_slow_answer_to_an_earlier_search_is_never_shown(m, visit):
    m.remember("Deploy on Monday")
    m.remember("Lunch at noon")
    page = visit()
    release = hold(page, "**/v1/search?*")
    with page.expect_request("**/v1/search?*"):
        page.get_by_role("searchbox").fill("deploy")
    page.get_by_role("searchbox").fill("lunch")
    page.wait_for_url("**q=lunch*")
    release()
    settle(page)
    assert rows(page).all_inner_texts() == ["Lunch at noon"]


def test_a_stopped_server_is_announced_for_as_long_as_it_is_gone(m, visit, command):
    m.remember("Use uv")
    started = [*command, "ui", "--no-open"]
    with subprocess.Popen(started, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as server:
        try:
            page = visit(link=server.stdout.readline().decode().strip())
            press(page, "New")
            page.get_by_role("textbox", name="Text").fill("A draft")
        finally:
            server.terminate()
    expect(page.locator("#outage")).to_be_visible()
    press(page, "Remember")
    expect(page.locator(".problem")).to_have_text("The server is not answering.")
    expect(page.get_by_role("textbox", name="Text")).to_have_value("A draft")
    expect(page.locator("#outage")).to_be_visible()


def test_a_long_pane_and_a_long_view_scroll_by_keyboard(m, visit):
    for n in range(40):
        m.remember(f"Rule {n} is to keep the build green", key="rule")
        m.remember(f"Fact {n}")
    m.remember("The last word", key="rule", occurred_at=m.list()[0].occurred_at.replace(year=2027))
    page = visit()
    keys(page, "j")
    expect(page.locator(".history")).to_be_visible()
    keys(page, "ArrowRight", "ArrowDown")
    expect(page.locator(".detail")).not_to_have_js_property("scrollTop", 0)
    expect(page.locator(".content")).to_have_text("The last word")
    keys(page, "3", "PageDown")
    expect(page.locator(".view")).not_to_have_js_property("scrollTop", 0)


OVERFLOWING = """() => [...document.querySelectorAll("body *")].filter((node) => {
  const box = node.getBoundingClientRect();
  const isCut = node.closest(".clipped, svg, .row .text");
  return box.width && (box.right > 320.5 || box.left < 0) && !isCut;
}).map((node) => node.outerHTML.slice(0, 80))"""


def test_nothing_overflows_a_narrow_phone_which_gets_one_pane(m, visit):
    long = "Never " + "x" * 300
    m.remember(long, key="long", tags=[long])
    m.remember(f"{long} again", key="long", author="model")
    m.belief_add(long, confidence=0.2)
    m.injector("talk").start()
    m.ingest([{"conversation": "talk", "role": "user", "text": f"Always use uv. {long}"}])
    page = visit()
    page.set_viewport_size({"width": 320, "height": 568})

    def fits():
        settle(page)
        assert page.evaluate(OVERFLOWING) == []

    for view in (*VIEWS[1:], VIEWS[0]):
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        fits()
        if view in ("Memories", "Conversations"):
            rows(page).last.click()
            expect(page.locator(".curve, .message")).to_be_visible()
            expect(rows(page).last).to_be_hidden()
            fits()
            press(page, "Close")
    page.get_by_label("Select all shown").check()
    fits()
    press(page, "Forget", ".bulk")
    expect(button(page, "Forget for good")).to_be_enabled()
    assert page.evaluate(OVERFLOWING) == []
