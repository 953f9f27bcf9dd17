"""Finding the stored messages in a list that an app sends, when it gives them no ids."""

from collections.abc import Mapping, Sequence

Stored = Mapping[int, object]
"""The last messages of a conversation by position, in order. An erased one is None."""

_TURN = 2
"""Messages. So few may well be said again, as `yes` and `Done` are."""


def places_in(stored: Stored, given: Sequence[object], anchors: Sequence[int]) -> dict[int, int]:
    """The position of each of `given` that is being sent again, by its index.

    They are those that overlap the end of the conversation, as a whole history, a window of it and
    a retry do. `anchors` are the positions at which known ids say that `given` starts.
    """
    end = max(stored, default=-1) + 1
    for start in (*anchors, *range(max(0, end - len(given)), end)):
        overlap = range(max(0, start), min(end, start + len(given)))
        if all(stored[at] in (None, given[at - start]) for at in overlap):
            is_whole = start == 0 and None not in stored.values()
            is_said_again = len(given) == len(overlap) == _TURN and not (is_whole or anchors)
            return {} if is_said_again else {at - start: at for at in overlap}
    return dict(enumerate(_in_order(stored, given)))


def _in_order(stored: Stored, given: Sequence[object]) -> list[int]:
    """Where the first of `given` are, past any duplicates and replies that were made again."""
    places: list[int] = []
    start, end = min(stored, default=0), max(stored, default=-1) + 1
    for message in given:
        place = next((at for at in range(start, end) if stored[at] == message), start)
        if place == end or stored[place] not in (None, message):
            break
        places.append(place)
        start = place + 1
    found = [place for place in places if stored[place] is not None]
    return places[: places.index(found[-1]) + 1] if len(found) > _TURN else []
