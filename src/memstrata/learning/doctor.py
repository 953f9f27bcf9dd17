"""Checking a stack: its store, provenance, search index and embedder. Nothing is mended."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Literal

from memstrata.capture import backlog, switch
from memstrata.core import team_rules
from memstrata.core.chains import check_chains
from memstrata.core.context import Context
from memstrata.domain.errors import MemstrataError, ModelError, StoreBusyError
from memstrata.domain.quoting import one_line
from memstrata.domain.view import Filter
from memstrata.recall import reindex, vectors
from memstrata.recall.injection import injection_settings
from memstrata.records import erasure
from memstrata.store import integrity

Status = Literal["ok", "warning", "failed"]
Finding = tuple[Status, str]


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Status
    """A warning is about something that works, though not as well as it could."""
    detail: str

    def to_dict(self) -> dict[str, str]:
        return asdict(self)


def doctor(ctx: Context) -> list[Check]:
    """Check the store, provenance, the search index, the embedder and the capture of messages."""
    store = attempt("store", partial(_store, ctx))
    checks = {
        "provenance": _provenance,
        "index": _index,
        "embedder": _embedder,
        "capture": _capture,
    }
    if store.status == "failed":
        return [store, Check("others", "warning", f"not checked: {', '.join(checks)}")]
    if team_rules.view(ctx).checkout:
        checks["rules"] = _rules
    return [store, *(attempt(name, partial(check, ctx)) for name, check in checks.items())]


def attempt(name: str, check: Callable[[], Finding]) -> Check:
    """An error is the check's finding, so that the next check still runs."""
    try:
        return Check(name, *check())
    except (StoreBusyError, ModelError) as error:
        return Check(name, "warning", str(error))
    except MemstrataError as error:
        return Check(name, "failed", str(error))


def _store(ctx: Context) -> Finding:
    db = ctx.store.db
    if not db.exists():
        return "ok", f"nothing has been written to the stack {ctx.stack} yet"
    if damage := integrity.damage(db):
        return "failed", f"{db.location} is damaged ({damage}); restore it from a backup"
    with ctx.store.snapshot():
        orphans = integrity.orphans(db)
        seen = Filter(view=ctx.view("everywhere"), states=("active", "archived"))
        count = ctx.store.memories.count(seen)
    if orphans:
        listed = ", ".join(f"{rows} in {table}" for table, rows in orphans.items())
        return "failed", f"rows that belong to nothing: {listed}; restore it from a backup"
    if exposed := integrity.exposed_file(db):
        return "warning", f"other users may read it; run `chmod 600 {exposed}`"
    unpurged = erasure.unpurged(ctx)
    tail = f"; {unpurged} forgotten, whose bytes stay until `memory purge`" if unpurged else ""
    return "ok", f"{count} {'memory' if count == 1 else 'memories'} in {db.location}{tail}"


def _provenance(ctx: Context) -> Finding:
    check_chains(*integrity.citations(ctx.store.db))
    return "ok", "no link dangles or circles"


def _index(ctx: Context) -> Finding:
    problems = reindex.check_index(ctx)
    return ("failed", "; ".join(problems)) if problems else ("ok", "it agrees with the memories")


def _embedder(ctx: Context) -> Finding:
    covered = vectors.coverage(ctx, ctx.view("everywhere"))
    if covered.model is None:
        return "ok", "turned off; search is by keywords"
    if (model := vectors.embedder(ctx)) is None:
        return "warning", f"{covered.model} cannot be loaded, so search is by keywords only"
    dimensions = len(model.embed_texts(["A sentence to try it on."])[0])
    works = f"{covered.model} gives {dimensions} dimensions"
    if covered.missing > vectors.SMALL_BACKLOG:
        return "warning", f"{works}, but {covered.missing} have no vector; run `memstrata reindex`"
    return "ok", works


def _capture(ctx: Context) -> Finding:
    # Read for its errors, which a hook could only log.
    injection_settings(ctx)
    state = "on" if switch.is_capturing(ctx) else "off"
    waiting = backlog.count(ctx)
    tail = f"; conversations that the next hook will catch up on: {waiting}" if waiting else ""
    return "ok", f"{state} here{tail}"


def _rules(ctx: Context) -> Finding:
    if problems := team_rules.problems(ctx):
        return "warning", one_line("; ".join(problems), 1000)
    return "ok", f"{len(team_rules.in_force(ctx))} in force from this repository's files"
