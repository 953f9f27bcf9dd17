"""Which memories a step of the pipeline has read."""

from collections.abc import Iterable

from memstrata.store.database import Database, batches, marks


def read_by(db: Database, step: str, ids: Iterable[str]) -> set[str]:
    """Those of `ids` that `step` is done with."""
    read: set[str] = set()
    for batch in batches(ids):
        sql = f"SELECT memory_id FROM progress WHERE step = ? AND memory_id IN ({marks(batch)})"
        read.update(memory_id for (memory_id,) in db.rows(sql, [step, *batch]))
    return read
