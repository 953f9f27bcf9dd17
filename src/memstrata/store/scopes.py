"""Listing the owners and projects that have memories."""

from memstrata.store.database import Database


def inhabited_scopes(db: Database) -> list[tuple[str, str | None]]:
    """Each owner with each project in which they have an active memory; None is global."""
    rows = db.rows("SELECT DISTINCT owner, project FROM memories WHERE state = 'active'")
    return sorted(rows, key=lambda row: (row[0], row[1] or ""))
