"""`Memstrata`, the front door: a table that binds each service to one open stack."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from memstrata.api import erasing
from memstrata.api import status as counting
from memstrata.capture import ingest as ingesting
from memstrata.core import binding, checkpoints, provenance, reading
from memstrata.core.context import Context
from memstrata.core.opening import open_context
from memstrata.domain.redaction import telling
from memstrata.domain.times import Clock
from memstrata.learning import consolidation, epochs, extraction, maintenance, pipeline, suggestions
from memstrata.learning import promote as promoting
from memstrata.recall import context as recalling
from memstrata.recall import injection
from memstrata.recall import load as loading
from memstrata.recall import reindex as reindexing
from memstrata.recall import search as searching
from memstrata.records import anxiety as health
from memstrata.records import (
    beliefs,
    contradictions,
    entries,
    erasure,
    forgetting,
    long_term,
    outlook,
    profile,
    projects,
    record_files,
    records,
)
from memstrata.records import related as relating
from memstrata.settings import StrPath
from memstrata.transfer import audit_trail, exporting, importing, stacks

P = ParamSpec("P")
R = TypeVar("R")


def _bound(service: Callable[Concatenate[Context, P], R]) -> Callable[Concatenate[Any, P], R]:
    """A service as a method, with its own signature and docstring."""

    @wraps(service)
    def method(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with telling(lambda notice: self._ctx.listener(notice, True)):
            return service(self._ctx, *args, **kwargs)

    return method


class _Group:
    """Calls that go by a common prefix, as in `m.long_term.create(...)`."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx


class Records(_Group):
    """Preferences, decisions, facts and lessons. A call that takes an id works on any memory."""

    list = _bound(records.list_records)
    search = _bound(records.search)
    show = _bound(records.show)
    read = _bound(records.read)
    add = _bound(records.add)
    edit = _bound(records.edit)
    archive = _bound(records.archive)
    restore = _bound(records.restore)
    confirm = _bound(records.confirm)
    related = _bound(relating.related)
    forget = _bound(erasing.forget)
    containing = _bound(erasing.containing)
    forget_containing = _bound(erasing.forget_containing)
    purge = _bound(erasure.purge)
    export = _bound(record_files.export_markdown)
    import_markdown = _bound(record_files.import_markdown)


class Projects(_Group):
    """The projects of a stack, and which one this workspace belongs to."""

    current = _bound(projects.current)
    list = _bound(projects.list_projects)
    get = _bound(projects.get)
    new = _bound(projects.new)
    relink = _bound(projects.relink)
    split = _bound(projects.split)
    merge = _bound(projects.merge)


class LongTerm(_Group):
    """Distilled knowledge, which decays unless it is retrieved."""

    create = _bound(long_term.create)
    get = _bound(long_term.get)
    search = _bound(long_term.search)
    boost = _bound(long_term.boost)
    restore = _bound(long_term.restore)
    consolidate = _bound(consolidation.consolidate)


class Suggestions(_Group):
    """Proposed memories and changes, which wait to be accepted or dismissed."""

    list = _bound(suggestions.list_suggestions)
    show = _bound(suggestions.get)
    accept = _bound(suggestions.accept)
    dismiss = _bound(suggestions.dismiss)
    expire = _bound(suggestions.expire)
    extract = _bound(extraction.extract_suggestions)


class Memstrata:
    """One stack of memories, seen from one workspace. An instance is safe across threads.

    `stack_id` defaults to `MEMSTRATA_STACK` or `default`, `workspace` to the current folder, and
    `home` to `MEMSTRATA_HOME` or the platform's user folders. `clock` returns an aware datetime.
    `database_url` picks PostgreSQL, as `MEMSTRATA_DATABASE_URL` does, and an empty one SQLite.
    With `author="model"`, every write is a model's. Notices go to the `memstrata` logger.
    """

    def __init__(
        self,
        stack_id: str | None = None,
        workspace: StrPath | None = None,
        home: StrPath | None = None,
        clock: Clock | None = None,
        *,
        owner: str | None = None,
        author: str | None = None,
        database_url: str | None = None,
    ) -> None:
        opened = open_context(
            stack_id, workspace, home, clock, owner=owner, database_url=database_url
        )
        self._ctx = opened.acting_as(author)
        self.records = Records(self._ctx)
        self.projects = Projects(self._ctx)
        self.long_term = LongTerm(self._ctx)
        self.suggestions = Suggestions(self._ctx)

    @property
    def stack_id(self) -> str:
        return self._ctx.stack

    def close(self) -> None:
        """Release the database. Every write is already durable, and a later call opens it again."""
        self._ctx.store.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    remember = _bound(entries.remember)
    raw = _bound(entries.raw)
    episode = _bound(entries.episode)
    note = _bound(entries.note)
    value = _bound(entries.value)
    goal = _bound(entries.goal)
    drive_set = _bound(entries.drive)
    relation_add = _bound(entries.relationship)
    belief_add = _bound(entries.belief)

    ingest = _bound(ingesting.ingest)
    search = _bound(searching.search)
    context = _bound(recalling.context)
    load = _bound(loading.load)
    load_text = _bound(loading.load_text)
    injector = _bound(injection.injector)
    checkpoint = _bound(checkpoints.save)
    checkpoint_load = _bound(checkpoints.current)
    checkpoint_clear = _bound(checkpoints.clear)

    show = _bound(reading.show)
    around = _bound(reading.around)
    why = _bound(provenance.why)
    history = _bound(reading.history)
    list = _bound(reading.list_memories)
    raw_list = _bound(reading.list_raw)
    status = _bound(counting.status)

    belief_list = _bound(beliefs.list_beliefs)
    belief_reinforce = _bound(beliefs.reinforce)
    belief_supersede = _bound(beliefs.supersede)
    belief_history = _bound(beliefs.lineage)
    belief_revise = _bound(contradictions.revise)
    belief_contradictions = _bound(contradictions.contradictions)
    value_list = _bound(profile.values)
    goal_list = _bound(profile.goals)
    goal_update = _bound(profile.update_goal)
    goal_complete = _bound(profile.complete_goal)
    drive_list = _bound(profile.drives)
    drive_update = _bound(profile.update_drive)
    relation_list = _bound(profile.relationships)
    relation_update = _bound(profile.update_relationship)

    record_access = _bound(forgetting.record_access)
    verify_memory = _bound(forgetting.verify)
    weaken_memory = _bound(forgetting.weaken)
    forget_memory = forget_execute = _bound(forgetting.forget)
    recover = forget_recover = _bound(forgetting.recover)
    forget_candidates = _bound(forgetting.candidates)
    forget_strength = _bound(outlook.explain_strength)
    forget_protect = _bound(forgetting.protect)
    forget_run = _bound(forgetting.run)
    forget_list = _bound(forgetting.forgotten)

    process = _bound(pipeline.process)
    process_status = _bound(pipeline.process_status)
    extract_suggestions = _bound(extraction.extract_suggestions)
    detect_significance = _bound(extraction.detect_significance)
    promote = _bound(promoting.promote)
    model_set = _bound(binding.set_model)
    model_show = _bound(binding.show_model)
    model_clear = _bound(binding.clear_model)

    epoch_list = _bound(epochs.list_epochs)
    epoch_close = _bound(epochs.close_epoch)
    epoch_memories = _bound(epochs.epoch_memories)
    summary_write = _bound(epochs.write_summary)
    summary_list = _bound(epochs.summaries)
    summary_show = _bound(epochs.summary)
    narrative_write = _bound(epochs.write_narrative)
    narrative_show = _bound(epochs.narrative)

    maintain = _bound(maintenance.maintain)
    maintaining = _bound(maintenance.in_background)
    anxiety = _bound(health.anxiety)
    reindex = _bound(reindexing.reindex)

    export = _bound(exporting.export)
    import_file = _bound(importing.import_file)
    backup = _bound(stacks.backup)
    stack_list = _bound(stacks.list_stacks)
    stack_delete = _bound(stacks.delete)
    audit = _bound(audit_trail.audit)
