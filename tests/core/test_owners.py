"""Nothing tells one owner about what is private to another."""

import pytest

from memstrata import UsageError


@pytest.mark.parametrize("name", ["", " \t", "me<private>2</private>", "ghp_" + "a1B2c3" * 6, 0])
def test_an_owner_who_could_be_taken_for_another_is_refused(open_stack, name):
    with pytest.raises(UsageError, match="the owner"):
        open_stack(owner=name)


def test_a_blank_owner_is_refused_from_the_environment_and_for_a_key(cli, monkeypatch):
    assert "blank" in cli("key", "create", "", code=2).output
    monkeypatch.setenv("MEMSTRATA_OWNER", "")
    assert "blank" in cli("list", code=2).output


def test_positions_and_counts_leave_out_what_is_private_to_another(open_stack):
    ana, bob = open_stack(owner="ana"), open_stack(owner="bob")
    ana.ingest([{"conversation": "chat", "text": text} for text in ("one", "two")])
    bob.ingest([{"conversation": "chat", "text": "three"}])
    assert [one.position for one in bob.list()] == [0]
    assert [stack.total for stack in bob.stack_list()] == [1]
