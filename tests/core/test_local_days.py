"""Days are the user's own, wherever they are shown or asked for."""

import pytest

# POSIX spells a zone by what to add to reach UTC.
FAR_EAST, FAR_WEST = "EAST-13", "WEST+10"


@pytest.mark.parametrize(
    ("zone", "time"), [(FAR_EAST, "2025-11-10T08:00+13:00"), (FAR_WEST, "2025-11-10T20:00-10:00")]
)
def test_a_message_is_shown_and_filtered_by_its_local_day(m, cli, time_zone, zone, time):
    time_zone(zone)
    m.ingest([{"conversation": "c", "time": time, "text": "The kiosk build needs Java 21."}])
    assert "2025-11-10" in m.injector("a").for_prompt("which Java does the kiosk build need?")
    assert "2025-11-10" in cli("search", "kiosk").stdout
    days = [f"2025-11-{day:02}" for day in (9, 10, 11)]
    assert [len(m.search("kiosk", since=day, until=day)) for day in days] == [0, 1, 0]
    assert [len(m.list(since=day, until=day)) for day in days] == [0, 1, 0]


def test_yesterday_is_the_users_yesterday(m, clock, time_zone):
    time_zone(FAR_WEST)  # It is 23:00 on 1 March there, and 2 March in UTC.
    for day, text in (("02-28", "Painted the shed."), ("03-01", "Mended the gate.")):
        m.ingest([{"conversation": day, "time": f"2026-{day}T12:00-10:00", "text": text}])
    assert [hit.memory.content for hit in m.search("what did we do yesterday?")] == [
        "Painted the shed."
    ]
    assert [one.content for one in m.list(since="today")] == ["Mended the gate."]


@pytest.mark.parametrize("day", ["2026-01-05", "5 January 2026"])
def test_a_bare_date_keeps_its_day_and_is_stored_once_in_any_zone(m, cli, time_zone, day):
    said = [{"conversation": "c", "time": day, "text": "The boiler was serviced."}]
    time_zone(FAR_WEST)
    assert m.ingest(said).added == 1
    assert "2026-01-05" in cli("list").stdout
    time_zone("UTC")
    assert m.ingest(said).added == 0
