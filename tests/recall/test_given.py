"""What an agent was given is on record, and a preview says what it would be given."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

VPN = "Deploys need the office VPN on the eu-west profile."
ASKED = "which VPN profile do deploys need?"


def texts(m, conversation="a"):
    return [[item.text for item in one.items] for one in m.conversations.given(conversation)]


def quoted_in(block):
    return [json.loads(text) for text in re.findall(r'(?m): (".*")$', block)]


def test_the_record_has_the_very_words_of_each_block_even_where_they_were_cut(m):
    m.remember("Wait... " + "the build takes long. " * 60)
    m.checkpoint("Ship the cart", ["Write the tests"])
    filler = "I read the file and ran the tests. " * 40
    m.ingest([{"speaker": "assistant", "text": f"{filler}{VPN} {filler}"}])
    injector = m.injector("a", cap=300)
    blocks = [injector.start(), injector.for_prompt(ASKED), injector.for_prompt("thanks")]
    assert all("..." in block for block in blocks[:2])
    assert [*map(sorted, texts(m))] == [sorted(quoted_in(block)) for block in blocks[:2]]


def test_word_of_an_edit_or_a_withdrawal_is_on_record_and_erased_text_is_not(m, ctx):
    port, code = m.remember("The port is 80"), m.remember("The door code is 4471")
    injector = m.injector("a")
    injector.start()
    m.edit(port.id, "The port is 90")
    m.delete(code.id)
    injector.for_prompt("thanks")
    start, notices = m.conversations.given("a")
    assert {item.text for item in start.items} == {"The port is 80", None}
    assert [item[:2] for item in notices.items] == [
        ("withdrawn", None),
        ("edited", "The port is 90"),
    ]
    assert "port" not in str(ctx.store.db.rows("SELECT * FROM given"))


def test_the_record_is_its_owners_and_lasts_ninety_days(m, open_stack, clock):
    m.remember(VPN)
    m.injector("a").start()
    assert (texts(m), texts(open_stack(owner="ana"))) == ([[VPN]], [])
    clock.advance(days=91)
    m.injector("b").start()
    assert texts(m) == []


@pytest.mark.sqlite_only
def test_a_block_that_is_given_while_the_stack_is_locked_is_on_record_too(m, ctx, home):
    m.remember(VPN)
    [message] = m.add("Hello there", conversation="a")
    with closing(sqlite3.connect(ctx.store.db.location, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert VPN in m.injector("a").for_prompt(ASKED)
    assert texts(m) == [[VPN]]
    m.conversations.erase(message)
    assert list(home.glob("given/*/*")) == []


def reasons(m):
    return {one.memory.content: one.reason for one in m.preview(ASKED).left_out}


def test_a_preview_is_the_hooks_block_and_leaves_no_trace(m, ctx):
    m.ingest([{"conversation": "old", "speaker": "assistant", "text": VPN}])
    before = ctx.store.db.rows("SELECT * FROM state"), m.list()
    preview = m.preview(ASKED)
    assert (ctx.store.db.rows("SELECT * FROM state"), m.list()) == before
    assert VPN in preview.text
    assert preview.text == m.injector("a").for_prompt(ASKED)
    assert "no subject" in m.preview("thanks").summary


def test_a_preview_says_why_each_near_miss_is_left_out(m, open_stack, git, tmp_path, clock):
    m.note(f"Faded: {VPN}")
    clock.advance(days=400)
    m.remember(VPN)
    m.forget_memory(m.remember(f"Archived: {VPN}").id)
    open_stack(workspace=git(tmp_path / "other", "init")).remember(f"Elsewhere: {VPN}")
    assert reasons(m) == {
        VPN: "at_start",
        f"Faded: {VPN}": "faded",
        f"Archived: {VPN}": "archived",
        f"Elsewhere: {VPN}": "elsewhere",
    }


def test_a_preview_blames_the_budget_and_says_when_additions_are_off(configure, open_stack):
    configure("[memory.injection]\naddition_budget = 20")
    m = open_stack()
    m.ingest([{"conversation": "old", "speaker": "assistant", "text": VPN}])
    assert reasons(m) == {VPN: "budget"}
    configure("[memory.injection]\nadditions = false")
    assert "is off" in open_stack().preview(ASKED).summary
