"""Messages with no id and no time, given a part of their conversation at a time."""

import pytest

from memstrata.capture.ingest import ingest
from memstrata.domain.view import Filter
from memstrata.records import erasure

TALK = ["Book the train?", "yes", "Cancel the hotel?", "yes", "Rent a car?", "yes", "Done."]


def give(ctx, texts):
    messages = [{"conversation": "trip", "text": text} for text in texts]
    ingest(ctx, messages, embed=False)
    return [memory.content for memory in ctx.store.memories.find(Filter())]


@pytest.mark.parametrize(
    "calls",
    [
        [TALK[at : at + 2] for at in (0, 2, 4, 6)],
        [TALK[:1], *(TALK[at : at + 2] for at in (1, 3, 5))],
        [[text] for text in TALK],
        [TALK[: end + 1] for end in range(7)],
        [TALK[at : at + 4] for at in (0, 2, 4)],
        [TALK[at : at + 2] for at in range(6)],
    ],
    ids=["exchanges", "user first", "one by one", "growing", "window", "overlapping"],
)
def test_each_turn_is_stored_once_however_it_comes(ctx, calls):
    for texts in calls:
        stored = give(ctx, texts)
        assert give(ctx, texts) == stored, "a call that is tried again adds nothing"
    assert stored == TALK
    for texts in [*calls, TALK]:
        assert give(ctx, texts) == TALK


@pytest.mark.parametrize(
    "calls",
    [
        [["yes"], ["no"], ["yes"]],
        [["Plan the trip", "Done"], ["Go on?", "yes"], ["Book it", "Booked"], ["Go on?", "yes"]],
    ],
    ids=["the first word", "a whole exchange"],
)
def test_what_recurs_word_for_word_is_kept(ctx, calls):
    for texts in calls:
        stored = give(ctx, texts)
        assert give(ctx, texts) == stored
    assert stored == [text for texts in calls for text in texts]
    assert give(ctx, stored) == stored


def test_an_exchange_with_an_erased_message_can_be_given_again(ctx):
    give(ctx, ["Hello", "Your PIN?", "It is 4417", "Thanks"])
    with ctx.store.write():
        erasure.erase(ctx, ctx.store.memories.find(Filter())[2])
    assert give(ctx, ["Your PIN?", "It is 4417"]) == ["Hello", "Your PIN?", "Thanks"]


@pytest.mark.parametrize("at", [0, 1, 2])
def test_an_edit_adds_only_the_edited_message(ctx, at):
    give(ctx, ["a", "b", "c"])
    edited = ["a", "b", "c"]
    edited[at] = "edited"
    assert give(ctx, edited) == give(ctx, edited) == ["a", "b", "c", "edited"]
