"""A `Filter` as an SQL condition on `memories m`."""

from memstrata.domain.times import to_micros
from memstrata.domain.view import END_USER, Filter, View
from memstrata.store.database import marks
from memstrata.store.shelves import ROOM

Condition = tuple[str, list[object]]


def visible(view: View) -> Condition:
    """The SQL form of `View.sees`."""
    if view.checkout:
        others, params = visible(view._replace(checkout=None))
        return f"({others} OR m.owner = ?)", [*params, view.checkout]
    own_global = "(m.project IS NULL AND m.owner = ?)"
    shared = "(m.conversation IS NULL OR m.owner = ?)"
    if view.reach == "everywhere":
        return f"({own_global} OR (m.project IS NOT NULL AND {shared}))", [view.owner] * 2
    if view.reach == "global":
        return own_global, [view.owner]
    in_project = f"(m.project = ? AND {shared})"
    if view.reach == "project":
        return in_project, [view.project, view.owner]
    return f"({own_global} OR {in_project})", [view.owner, view.project, view.owner]


def listing(wanted: Filter) -> Condition:
    """`where`, for a query that starts from the table of memories.

    An end user sees a tiny part of the table, which their shelves lead to. Markers are on no shelf.
    """
    sql, params = where(wanted)
    view, live = wanted.view, wanted.states and "erased" not in wanted.states
    if not (view and live and view.owner.startswith(END_USER) and view.reach != "everywhere"):
        return sql, params
    shelved = (
        "SELECT p.memory FROM search_shelves s CROSS JOIN search_passages p"
        " WHERE s.owner IN (?, '') AND s.project IN ('', ?)"
        f" AND p.seq BETWEEN s.id * {ROOM} AND s.id * {ROOM} + {ROOM - 1}"
    )
    return f"m.seq IN ({shelved}) AND {sql}", [view.owner, view.project or "", *params]


def where(wanted: Filter) -> Condition:
    parts: list[Condition] = [visible(wanted.view)] if wanted.view else []
    # With a selective column at hand, `|| ''` keeps SQLite off the index of kinds, which it
    # would otherwise prefer and read in full.
    selective = wanted.key or wanted.digest or wanted.origins or wanted.conversation
    kind = "m.kind || ''" if selective else "m.kind"
    for column, values in ((kind, wanted.kinds), ("m.origin", wanted.origins)):
        if values:
            parts.append((f"{column} IN ({marks(values)})", list(values)))
    if wanted.states == ("active",):
        # As a literal, so that the partial index of keys applies.
        parts.append(("m.state = 'active'", []))
    elif wanted.states:
        parts.append((f"m.state IN ({marks(wanted.states)})", list(wanted.states)))
    optional: dict[str, object] = {
        "m.author = ?": wanted.author,
        "m.key = ?": wanted.key,
        "m.digest = ?": wanted.digest,
        "m.conversation = ?": wanted.conversation,
        # Implied by the view, but the index of conversations needs it.
        "m.owner = ?": wanted.view.owner if wanted.view and wanted.conversation else None,
        "m.processed = ?": None if wanted.processed is None else int(wanted.processed),
        "m.occurred_at >= ?": wanted.since and to_micros(wanted.since),
        "m.occurred_at <= ?": wanted.until and to_micros(wanted.until),
        "NOT EXISTS (SELECT 1 FROM progress p WHERE p.memory_id = m.id AND p.step = ?)": (
            wanted.pending_step
        ),
    }
    parts += [(sql, [value]) for sql, value in optional.items() if value is not None]
    if wanted.after:
        # If the bookmark's memory is gone, those of the same moment are all kept.
        tie = "m.seq < coalesce((SELECT b.seq FROM memories b WHERE b.id = ?), m.seq + 1)"
        time = to_micros(wanted.after.time)
        follows = f"m.occurred_at <= ? AND (m.occurred_at < ? OR {tie})"
        parts.append((follows, [time, time, wanted.after.id]))
    if tags := sorted({tag.casefold() for tag in wanted.tags}):
        held = f"SELECT count(*) FROM tags t WHERE t.memory_id = m.id AND t.tag IN ({marks(tags)})"
        parts.append((f"({held}) = ?", [*tags, len(tags)]))
    for group in wanted.labels:
        held = f"SELECT 1 FROM tags t WHERE t.memory_id = m.id AND t.tag IN ({marks(group)})"
        parts.append((f"EXISTS ({held})", list(group)))
    for column, present in (("conversation", wanted.messages), ("origin", wanted.ingested)):
        if present is not None:
            parts.append((f"m.{column} IS {'NOT NULL' if present else 'NULL'}", []))
    if wanted.unlearned:
        parts.append(("NOT EXISTS (SELECT 1 FROM links l WHERE l.source_id = m.id)", []))
        parts.append(("NOT EXISTS (SELECT 1 FROM progress p WHERE p.memory_id = m.id)", []))
    sql = " AND ".join(sql for sql, _ in parts) or "1 = 1"
    return sql, [value for _, values in parts for value in values]
