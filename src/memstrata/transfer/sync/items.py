"""The items that sync sends: their names, their state in this stack, and which hold text."""

from collections.abc import Iterable

from memstrata.core.context import Context
from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.portable import Dossier, KeyedProject, Part, StateValue
from memstrata.domain.suggestion import Suggestion
from memstrata.store.contents import Contents
from memstrata.store.sync_ledger import REPLACED_WHOLE, Item
from memstrata.transfer import exporting

SECTIONS: dict[type, str] = {
    KeyedProject: "projects",
    Dossier: "memories",
    Suggestion: "suggestions",
    Checkpoint: "checkpoints",
    StateValue: "state",
}
"""In the order in which they are merged."""


def item_of(part: Part) -> Item:
    match part:
        case Dossier():
            return Item("memory", part.memory.id)
        case KeyedProject():
            return Item("project", part.project.id)
        case Suggestion():
            return Item("suggestion", part.id)
        case Checkpoint():
            return Item("checkpoint", f"{part.worktree}\n{part.conversation or ''}")
        case StateValue():
            return Item(part.topic, part.name)
    raise TypeError(part)


def stored(ctx: Context, items: Iterable[Item]) -> dict[Item, Part]:
    """Those of the items that this stack has and that the caller may see. Projects are left out."""
    contents, ids, states = Contents(ctx.store), [], []
    owned: list[Suggestion | Checkpoint | None] = []
    for part, name in items:
        if part == "memory":
            ids.append(name)
        elif part == "suggestion":
            owned.append(contents.suggestion(name))
        elif part == "checkpoint":
            worktree, _, conversation = name.rpartition("\n")
            owned.append(ctx.store.checkpoints.at(ctx.owner, worktree, conversation))
        elif state := contents.state_value(part, name):
            states.append(state)
    found = ctx.store.memories.by_id(ids)
    dossiers = contents.dossiers_of([found[memory_id] for memory_id in ids if memory_id in found])
    parts: list[Part] = [
        *exporting.visible(ctx, dossiers, ctx.owner),
        *(found for found in owned if found and found.owner == ctx.owner),
        *exporting.visible_state(ctx, states, ctx.owner),
    ]
    return {item_of(part): part for part in parts}


def project_of(part: Part) -> set[str | None]:
    """The projects that it names."""
    if isinstance(part, Dossier):
        return {version.project for version in part.versions}
    if isinstance(part, Suggestion | Checkpoint):
        return {part.project}
    is_epoch = isinstance(part, StateValue) and part.topic == "epochs"
    return {part.value["project"]} if isinstance(part, StateValue) and is_epoch else set()


def has_words(part: Part | None) -> bool:
    """Whether it holds text that may have to be erased, or hashes of such text."""
    match part:
        case Dossier():
            return part.memory.state != "erased"
        case Checkpoint():
            return bool(part.task)
        case StateValue():
            return part.topic in REPLACED_WHOLE
    return isinstance(part, Suggestion)


def outdates(item: Item, part: Part | None) -> bool:
    """Whether the item's new state means that its earlier text must leave the folder."""
    return item.part in REPLACED_WHOLE or not has_words(part)


def adds_to(ours: Part, theirs: Part) -> bool:
    """Whether our copy, into which theirs has been merged, says more than theirs."""
    match ours, theirs:
        case Dossier() as ours, Dossier() as theirs:
            return _facts(ours) != _facts(theirs)
        case Checkpoint() as ours, Checkpoint() as theirs:
            return (ours.saved_at, ours.text) != (theirs.saved_at, theirs.text)
        case Suggestion() as ours, Suggestion() as theirs:
            return ours.status != theirs.status
    return ours != theirs


def _facts(dossier: Dossier) -> tuple[object, ...]:
    """Leave out what differs from machine to machine, such as revision numbers."""
    memory = dossier.memory
    names = {memory.id, *dossier.aliases}, {version.version for version in dossier.versions}
    use = (memory.access_count, memory.last_accessed, memory.trace, memory.processed)
    return memory.version, names, use, set(dossier.steps)
