"""Messages with no ids, sent in the ways that apps send them. A capital is the assistant's."""

import pytest


def send(view, letters):
    said = [("assistant" if letter.isupper() else "user", letter) for letter in letters]
    return view.add(said, conversation="t1")


def stored(view):
    messages = sorted(view.list("raw", limit=None), key=lambda message: message.position)
    return "".join(message.content for message in messages)


CALLS = {
    "the whole history, retried": ("aA aA aAbB aAbB aAbBcC", "aAbBcC"),
    "a retry that comes late": ("aAbB aAbBcC aAbB aAbBcCdD", "aAbBcCdD"),
    "a first message that was stored twice": ("a a aA aAb aAbB", "aaAbB"),
    "a turn that was stored twice": ("aA bB bB aAbBcC aAbBcCdD", "aAbBbBcCdD"),
    "a reply that was made again": ("aAbB aAbX aAbXcC", "aAbBXcC"),
    "a reply that was made again, and sent alone": ("aAbB X aAbXcC", "aAbBXcC"),
    "a window": ("aA aAbB bBcC cCdD cCdD dDeE", "aAbBcCdDeE"),
    "a window that overlaps by one": ("aA AbB BcC", "aAbBcC"),
    "a window of the same few words": ("yKnK nKyK yKyK yKnK", "yKnKyKyKnK"),
    "a history of the same few words": ("yK yKyK yKyKyK", "yKyKyK"),
    "turn by turn, with words said before": ("yK nK yK yD", "yKnKyKyD"),
}


@pytest.mark.parametrize(("calls", "expected"), CALLS.values(), ids=CALLS)
def test_what_is_sent_again_is_lined_up_with_the_conversation(m, calls, expected):
    ana = m.user("ana")
    for letters in calls.split():
        assert "".join(ana.show(one).content for one in send(ana, letters)) == letters
    assert stored(ana) == expected


@pytest.mark.parametrize(
    ("again", "expected"),
    [("aAbB", "aAB"), ("AbBcC", "aABcC"), ("bBcC", "aABcC"), ("aAbBXc", "aABXc"), ("xB", "aABxB")],
)
def test_a_deleted_message_stays_out_and_takes_no_other_with_it(m, again, expected):
    ana = m.user("ana")
    ana.delete(send(ana, "aAbB")[2])
    send(ana, again)
    assert stored(ana) == expected


@pytest.mark.parametrize("deleted", [0, 1, 2])
def test_a_deleted_message_stays_out_when_the_last_reply_is_made_again(m, deleted):
    ana = m.user("ana")
    ana.delete(send(ana, "aAbBcC")[deleted])
    send(ana, "aAbBcX")
    assert stored(ana) == "aAbBcCX".replace("aAb"[deleted], "")
