"""Listing conversations, and erasing a whole one."""

import pytest

from memstrata import ConflictError, NotFoundError

RULE = "Never commit generated files in this repo."


def say(m, conversation, *texts):
    messages = [{"id": text, "role": "user", "content": text} for text in texts]
    return m.add(messages, conversation=conversation)


def test_conversations_are_listed_to_their_owner_the_last_spoken_in_first(m, open_stack, clock):
    say(m, "a", "One")
    clock.advance(days=1)
    [only] = say(m, "b", "Two")
    m.forget_memory(only)
    clock.advance(days=1)
    say(m, "a", "Three")
    say(open_stack(owner="ana"), "a", "Hers")
    listed = [(one.name, one.messages, one.opening.content) for one in m.conversations.list()]
    assert listed == [("a", 2, "One"), ("b", 1, "Two")]
    assert [one.name for one in m.conversations.list(until="2026-03-02")] == ["a"]
    with pytest.raises(NotFoundError):
        open_stack(owner="ana").conversations.erase(only)


def test_erasing_takes_what_it_listed_and_no_conversation_of_the_same_name(
    m, open_stack, git, tmp_path
):
    other = open_stack(workspace=git(tmp_path / "other", "init"))
    say(other, "a", "Of the other")
    first, last = say(m, "a", RULE, "Hello there")
    m.maintain()
    note = m.note("In my own words", derived_from=[first])
    m.injector("a").start()
    shown = m.conversations.show(last)
    assert [one.content for one in shown.erased_with] == [RULE]
    assert {one.content for one in shown.derived} == {RULE, note.content}
    with pytest.raises(ConflictError, match="now has 2"):
        m.conversations.erase(last, messages=1)
    assert m.conversations.erase(last, messages=2) == 2
    say(m, "a", RULE, "Hello there")
    assert {one.content for one in m.list(scope="everywhere")} == {"Of the other", note.content}
    assert m.conversations.given("a") == []


def test_a_memory_that_is_no_message_names_no_conversation(m):
    with pytest.raises(NotFoundError, match="not a message"):
        m.conversations.erase(m.remember("Use uv").id)
    assert len(m.list()) == 1


@pytest.mark.parametrize("seconds_apart", [0, 60])
def test_pages_hold_each_conversation_once_while_all_go_on(m, clock, seconds_apart):
    for name in "abcdef":
        clock.advance(seconds=seconds_apart)
        say(m, name, f"Start of {name}")
    expected, paged, after = [one.name for one in m.conversations.list()], [], None
    while page := m.conversations.list(limit=2, after=after):
        paged += [one.name for one in page]
        after = page[-1].bookmark
        m.conversations.erase(page[-1].opening.id)
        for name in sorted({*"abcdef", "new"} - set(paged[1::2])):
            clock.advance(seconds=1)
            say(m, name, f"More of {name} after {len(paged)}")
    assert paged == expected
    assert m.conversations.list()[0].name == "new"
