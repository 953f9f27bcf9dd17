"""The inbox, what was learned, conversations, the agent's view and health."""

import shlex

import pytest
from playwright.sync_api import expect

from tests.support.page import button, keys, press, rows, settle

RULE = "Never commit generated files in this repo."


def said(conversation, *texts):
    roles = ("user", "assistant")
    return [
        {"conversation": conversation, "role": roles[n % 2], "text": text}
        for n, text in enumerate(texts)
    ]


@pytest.fixture
def proposals(m):
    for mine, proposed in [("port 80", "port 90"), ("Use uv", "Use pip"), ("At 9", "At 10")]:
        m.remember(mine, key=mine)
        m.remember(proposed, key=mine, author="model")


@pytest.mark.usefixtures("proposals")
def test_suggestions_are_accepted_dismissed_and_reworded(m, visit):
    page = visit("Inbox 3")
    expect(page.locator("ins")).to_have_text(["90", "pip", "10"])
    keys(page, "j", "a", "a", "j", "d")
    press(page, "Reword", ".card:last-child")
    page.get_by_role("textbox").fill("At 11")
    press(page, "Accept", "dialog")
    expect(page.locator("footer .badge")).to_have_text(
        ["Accepted", "Dismissed", "Reworded and accepted"]
    )
    assert {memory.content for memory in m.list()} == {"port 90", "Use uv", "At 11"}
    keys(page, "1", "2")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()


@pytest.mark.usefixtures("proposals")
def test_a_second_click_on_accept_takes_no_other_and_the_first_can_be_undone(m, visit):
    page = visit("Inbox")
    button(page, "Accept").first.dblclick()
    settle(page)
    page.mouse.down()
    page.mouse.up()
    settle(page)
    assert len(m.suggestions.list()) == 2
    press(page, "Undo")
    expect(button(page, "Accept")).to_have_count(3)
    assert {memory.content for memory in m.list()} == {"port 80", "Use uv", "At 9"}


def test_a_card_shows_every_change_and_cannot_be_accepted_once_out_of_date(m, visit):
    m.remember("port 80", key="port", tags=["net"])
    m.remember("port 90", key="port", author="model", tags=["old"], importance=0.1, protected=True)
    page = visit("Inbox")
    expect(page.locator("dt")).to_have_text(["Tags", "Importance", "Protected"])
    expect(page.locator("dd ins")).to_have_text(["net, old", "10%", "yes"])
    m.remember("port 70", key="port")
    expect(page.locator(".card")).to_contain_text("It now says: “port 70”")
    expect(page.locator(".card button")).to_have_text(["Dismiss"])


@pytest.mark.embedder
def test_what_was_learned_is_kept_reworded_and_dropped_beside_its_words(m, clock, visit):
    request = f"Add a retry to the upload. {RULE}"
    texts = ["always use yarn in this repo", "we use pnpm here now, not yarn", request]
    for n, text in enumerate([*texts, "the importer only gets files from two warehouses"]):
        clock.advance(hours=1)
        m.ingest(said(f"talk{n}", text, "All right."))
    page = visit("Learned")
    quote, rule, newer = (f".card:nth-child({n})" for n in (1, 2, 3))
    expect(page.locator(f"{rule} blockquote")).to_have_text(request)
    expect(page.locator(f"{rule} mark")).to_have_text(RULE)
    expect(page.locator(f"{newer} del")).to_have_text("always use yarn in this repo")
    press(page, "Reword", quote)
    page.get_by_role("textbox").fill("The importer has two warehouses")
    press(page, "Keep", "dialog")
    press(page, "Keep", rule)
    press(page, "Drop", newer)
    expect(page.locator("[data-settled]")).to_have_count(3)
    expect(page.locator(".card")).to_have_count(3)
    kept = {one.content: one.verification for one in m.records.list()}
    assert kept == {"The importer has two warehouses": "confirmed", RULE: "confirmed"}
    press(page, "Undo", newer)
    expect(button(page, "Drop")).to_be_visible()
    assert "pnpm" in m.load_text()
    page.locator(rule).get_by_role("link", name="Open the conversation").click()
    expect(page.locator(".message mark")).to_have_text(RULE)


def test_a_hit_opens_in_its_conversation_with_the_passage_marked(m, visit):
    filler = " ".join(f"Sentence {n} is about nothing much at all." for n in range(60))
    texts = [f"Message {n}" for n in range(130)]
    texts[60] = f"🙂 {filler} The tunnel needs a certificate. {filler}"
    m.ingest(said("long", *texts))
    page = visit()
    page.get_by_role("searchbox").fill("tunnel certificate")
    hit = rows(page).filter(has=page.locator("mark"))
    expect(hit).to_contain_text("needs a certificate")
    hit.click()
    keys(page, "o")
    page.reload()
    marked = page.locator(".message mark")
    expect(marked).to_have_text(
        next(one.passage for one in m.search("tunnel certificate") if "tunnel" in one.passage)
    )
    expect(marked).to_be_in_viewport()
    for label, counts in {"Earlier messages": (76, 91), "Later messages": (130,)}.items():
        for count in counts:
            press(page, label)
            expect(page.locator(".message")).to_have_count(count)
    expect(page.locator(".transcript .more")).to_have_count(0)
    expect(page.locator(".message .text").last).to_have_text("Message 129")


def test_conversations_are_listed_by_day_and_project_and_one_is_erased(m, other, clock, visit):
    m.ingest(said("a", "About the cart", "Done"))
    other.ingest(said("a", "About invoices", "Done"))
    clock.advance(days=1)
    m.ingest(said("b", "About the login", "Done"))
    page = visit("Conversations")
    expect(page.locator(".day")).to_have_text(["Mar 3, 2026", "Mar 2, 2026"])
    expect(rows(page)).to_have_text(["About the login", "About the cart"])
    page.get_by_label("Scope").select_option("everywhere")
    page.get_by_label("Up to").fill("2026-03-02")
    expect(page.locator(".day")).to_have_text(["Mar 2, 2026"])
    expect(page.locator(".row", has_text="invoices")).to_contain_text("other · 2 messages")
    page.get_by_role("link", name="About the cart").click()
    press(page, "Erase")
    press(page, "Erase for good")
    expect(rows(page)).to_have_text(["About invoices"])
    assert [one.name for one in m.conversations.list()] == ["b"]


def test_a_conversation_shows_what_the_agent_was_given_as_it_was_then(m, clock, visit):
    port, secret = m.remember("The port is 80"), m.remember("The door code is plumcanary")
    m.ingest(said("old", "The tunnel needs a client certificate from Ana"))
    clock.advance(days=1)
    injector = m.injector("new")
    injector.start()
    for prompt in ("Tidy up the readme", "Why does the tunnel want a client certificate?"):
        clock.advance(minutes=5)
        injector.for_prompt(prompt)
        m.add([{"role": "user", "content": prompt}], conversation="new")
    m.edit(port.id, "The port is 90")
    m.delete(secret.id)
    page = visit("Conversations")
    rows(page).first.click()
    expect(page.locator(".transcript > :is(.given, .message)")).to_contain_text(
        ["At the start", "Tidy up the readme", "Why does the tunnel", "certificate from Ana"]
    )
    expect(page.locator(".given").first).to_contain_text("The port is 80 changed since")
    expect(page.locator(".given").first).to_contain_text("has since been forgotten")
    assert "plumcanary" not in page.content()


def test_a_typed_prompt_shows_what_the_hook_adds_and_why_not_the_rest(m, visit):
    m.remember("The tunnel certificate lives in the vault")
    m.ingest(said("old", "The tunnel needs a client certificate from Ana"))
    prompt = "Why does the tunnel want a client certificate?"
    page = visit("Agent")
    page.get_by_label("The prompt").fill(prompt)
    left_out = page.get_by_role("list", name="Left out")
    expect(left_out).to_contain_text("lives in the vault")
    expect(left_out).to_contain_text("from the start block")
    shown = page.get_by_role("region", name="Added to the prompt").locator("> *").all_inner_texts()
    injector = m.injector("new")
    injector.start()
    assert shown == injector.for_prompt(prompt).split("\n")


def test_another_project_looks_as_it_does_from_its_own_folder(m, other, clock, visit):
    m.checkpoint("Work on the cart")
    for n in range(9):
        other.note(f"Note {n}")
    clock.advance(hours=1)
    other.checkpoint("Work on invoices")
    page = visit("Agent")
    page.locator("#project").select_option(label="other")
    expect(page.locator(".block > *")).to_have_text(other.load_text(track_access=False).split("\n"))
    expect(page.locator(".block")).to_contain_text("Work on invoices")
    page.get_by_role("link", name="Health").click()
    expect(page.locator(".dimensions .muted")).to_have_text(
        [one.detail for one in other.anxiety().dimensions]
    )


def test_a_rule_in_the_repositorys_files_is_shown_and_offers_no_change(m, git, workspace, visit):
    git(workspace, "init")
    shared = m.remember("Deploy on Mondays")
    m.share(shared.id)
    m.delete(shared.id)
    page = visit()
    page.get_by_role("searchbox").fill("deploy")
    page.get_by_role("link", name="team rule").click()
    expect(page.locator(".curve")).to_be_visible()
    expect(page.locator(".actions button")).to_have_count(0)


class TestHealthOfANamedStack:
    @pytest.fixture
    def m(self, open_stack):
        return open_stack("work")

    def test_each_button_lowers_its_figure(self, m, clock, open_stack, visit):
        for n in range(80):
            m.remember(f"Rule {n}: " + "detail " * 70)
        for n in range(8):
            m.episode(f"Task {n}", "done")
            m.raw(f"Idea {n}")
        m.belief_add("Tabs are better")
        clock.advance(days=200)
        m.belief_add("The queue is slow", confidence=0.3)
        m.belief_add("The cache is safe")
        m.belief_add("The cache is not safe")
        page = visit("Health")
        steps = [
            ("Unsaved work", "Save a checkpoint…", "Save"),
            ("Consolidation debt", "Learn from them", None),
            ("Ageing raw", "Sum up in a note…", "Write the note"),
            ("Ageing raw", "Archive…", "Archive"),
            ("Fading beliefs", "Reinforce…", "Reinforce"),
            ("Uncertain beliefs", "Archive…", "Archive"),
            ("Conflicting beliefs", "Settle…", "Archive"),
            ("Context pressure", "Archive the weakest…", "Archive"),
        ]
        for name, label, verb in steps:
            row = f".dimensions > [aria-label='{name}']"
            before = page.locator(f"{row} data").inner_text()
            press(page, label, row)
            if verb:
                expect(page.get_by_role("dialog")).to_be_visible()
                for field in page.locator("dialog textarea[required]").all():
                    field.fill("Some words")
                some = ".choices input" if name == "Ageing raw" else ".chooser > .line input"
                for box in page.locator(some).all()[:2]:
                    box.check()
                press(page, verb, "dialog")
            expect(page.locator(f"{row} data")).not_to_have_text(before)
            assert int(page.locator(f"{row} data").inner_text()) < int(before), name
        assert open_stack().checkpoint_load() is None

    def test_a_command_works_from_any_folder(self, m, visit, cli, workspace, monkeypatch, tmp_path):
        m.belief_add("The cache is safe", scope="project")
        m.belief_add("The cache is not safe", scope="project")
        for n in range(5):
            m.note(f"Note {n}", scope="project")
        page = visit("Health")
        expect(page.locator(".remedy code")).to_have_count(2)
        monkeypatch.chdir(tmp_path)
        for line in page.locator(".remedy code").all_inner_texts():
            cli(*shlex.split(line)[1:])
        assert m.anxiety() == 0
