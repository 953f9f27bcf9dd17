"""Write the stack and export that later releases must still open. Run it once for each format.

python scripts/format_fixture.py
"""

import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from memstrata import Memstrata
from memstrata.api.stack import stack_of
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.project import named_place
from memstrata.store.sqlite import MIGRATIONS
from memstrata.store.term_lists import RUN

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)


def fill(m: Memstrata) -> None:
    said = ["Why did the import fail?", "周五备份数据库 ran at the same time."]
    m.ingest(
        {"id": at, "conversation": "c1", "speaker": "Ana", "text": text}
        for at, text in enumerate(said)
    )
    # Enough for the lists of terms to hold some.
    m.ingest({"id": at, "conversation": "c2", "text": f"Parcel {at} left"} for at in range(RUN))
    source = m.raw("Checkout blocked during the index build", tags=["database"])
    episode = m.episode(
        "Add an index", "failure", ["Build it concurrently"], derived_from=[source.id]
    )
    old = m.belief_add("Index builds are harmless", derived_from=[episode.id])
    m.belief_supersede(old.id, "Index builds block writes")
    for kind in RECORD_KINDS:
        m.remember(f"A {kind} that holds everywhere", kind, scope="global")
    for port, author in ((8080, "user"), (9090, "user"), (1, "model")):
        m.remember(f"The API listens on port {port}", key="port", author=author)
    m.note("The vendor answers by phone", protected=True)
    m.value("Care", "Prefer changes that can be undone")
    m.goal("Reach zero flaky tests")
    m.drive_set("curiosity", 0.7)
    m.relation_add("Maya", notes="Reviews migrations")
    m.long_term.get(m.long_term.create("Sarah prefers typed Python", 0.85).id)
    m.narrative_write("We are making checkout reliable.")
    m.records.forget(m.remember("An erased secret").id)
    m.records.purge()
    m.checkpoint("Indexes are done", ["refund three customers"])
    m.reindex()


def main() -> None:
    name = f"format-{len(MIGRATIONS)}"
    with tempfile.TemporaryDirectory() as home:
        m = Memstrata("default", home=home, clock=lambda: NOW, owner="me", database_url="")
        # A project by name, so that no path of this machine is in the files.
        m = stack_of(replace(m._ctx, workspace=named_place("https://example.com/shop.git")))
        fill(m)
        m.backup(FIXTURES / f"{name}.db")
        m.export(FIXTURES / f"{name}.json")
        m.close()


if __name__ == "__main__":
    main()
