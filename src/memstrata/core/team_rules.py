"""The rules in the checked-out files of a repository, as memories that only that checkout sees.

The files are the truth. The stack holds a copy so that they can be searched, and renews it when
they have changed. Each checkout's copy has an owner of its own, so it reaches no other worktree,
no other person and no export.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from memstrata.core import places
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.core.formats import rule_files
from memstrata.core.workspace import folder_of, inode
from memstrata.domain import markers, validation
from memstrata.domain.errors import StoreError, UsageError
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import REPOSITORY, Draft, Memory, digest
from memstrata.domain.view import Filter, View

_TOPIC = "team rules"
"""For each checkout: a checksum of its files, the digests and keys of its rules, and problems."""


def top_of(ctx: Context) -> Path | None:
    """The caller's working copy. A remote caller has none here, whatever path it names."""
    if not (isinstance(ctx.workspace, Path) and ctx.place.in_git):
        return None
    return folder_of(ctx.place.worktree, places.machine_id(ctx.folders))


def view(ctx: Context, scope: str | None = None) -> View:
    """The caller's view, with the rules as they were last read."""
    seen, top = ctx.view(scope), top_of(ctx)
    if seen.reach == "global" or not (top and _has_rules(top)):
        return seen
    return seen._replace(checkout=f"{REPOSITORY}:{digest(f'{ctx.owner} {ctx.place.worktree}')}")


def current_view(ctx: Context, scope: str | None = None) -> View:
    """The same, with the rules as they are now. Call it outside a snapshot."""
    seen = view(ctx, scope)
    for problem in _renew(ctx, seen):
        ctx.warn(problem)
    return seen


def problems(ctx: Context) -> list[str]:
    """Why some of the checkout's rules are not in force, or are in conflict."""
    return _renew(ctx, view(ctx))


def in_force(ctx: Context) -> list[Memory]:
    checkout = current_view(ctx).checkout
    return _stored(ctx, checkout) if checkout else []


def in_files(ctx: Context) -> list[Draft]:
    """The rules, with no use of the stack."""
    top = top_of(ctx)
    return _drafts(rule_files.contents(top, ctx.warn), ctx.warn) if top and _has_rules(top) else []


def _drafts(files: dict[str, bytes], complain: Callable[[str], None]) -> list[Draft]:
    """A rule's key is only a tag here, so that it takes no key from the user."""
    drafts: dict[str, Draft] = {}
    for name, data in files.items():
        try:
            found = [
                validation.checked(
                    Draft(
                        content=rule.text,
                        kind=rule.kind,
                        author="file",
                        source=REPOSITORY,
                        tags=(rule.key,) if rule.key else (),
                        protected=True,
                        details={"file": name},
                    )
                )
                for rule in rule_files.rules_in(data)
            ]
        except UsageError as error:
            complain(f"{name} is not read: {error}")
            continue
        if len(drafts) + len(found) > rule_files.MOST_RULES:
            complain(f"{name} and later files are over the limit of {rule_files.MOST_RULES} rules")
            break
        drafts = {digest(draft.content): draft for draft in found} | drafts
    by_key = defaultdict(list)
    for draft in drafts.values():
        for key in draft.tags:
            by_key[key].append(draft.details["file"])
    for key, names in by_key.items():
        if len(names) > 1:
            where = " and ".join(sorted(set(names)))
            complain(f"{len(names)} rules have the key {key}, in {where}; keep one")
    return list(drafts.values())


def _has_rules(top: Path) -> bool:
    return inode(top / rule_files.FOLDER) is not None


def _renew(ctx: Context, seen: View) -> list[str]:
    if not (seen.checkout and (top := top_of(ctx))):
        return []
    found: list[str] = []
    files = rule_files.contents(top, found.append)
    checksum = hashlib.sha256(repr((files, found)).encode()).hexdigest()
    known = ctx.store.state.get(_TOPIC, seen.checkout) or {}
    if known.get("checksum") == checksum and known["hidden"] == _hidden(ctx, seen, known["rules"]):
        return list(known["problems"])
    drafts = {digest(draft.content): draft for draft in _drafts(files, found.append)}
    rules = {name: [name, *draft.tags] for name, draft in drafts.items()}
    hidden = _hidden(ctx, seen, rules)
    known = {"key": ctx.place.worktree, "checksum": checksum, "rules": rules, "hidden": hidden}
    try:
        with ctx.store.write():
            _replace(ctx, seen.checkout, [drafts[name] for name in drafts if name not in hidden])
            ctx.store.state.set(_TOPIC, seen.checkout, known | {"problems": found}, ctx.now())
            _drop_removed_checkouts(ctx)
    except StoreError as error:
        found.append(f"The repository's rules have changed, and are not read yet: {error}")
    return found


def _hidden(ctx: Context, seen: View, rules: dict[str, list[str]]) -> list[str]:
    """The rules for which the user has one of their own, by text or by key."""
    own = Filter(view=View(seen.owner, seen.project or ctx.project()), kinds=RECORD_KINDS)
    texts, keys = (
        [rule[0] for rule in rules.values()],
        [k for rule in rules.values() for k in rule[1:]],
    )
    held = {
        name
        for memory in ctx.store.memories.with_text_or_key(own, texts, keys)
        if memory.trusted and memory.owner == ctx.owner
        for name in (digest(memory.content), memory.key)
    }
    return [name for name, names in rules.items() if held.intersection(names)]


def _replace(ctx: Context, checkout: str, drafts: list[Draft]) -> None:
    """A rule keeps its id when it is moved or edited. Old words are not kept."""
    memories, stored = ctx.store.memories, _stored(ctx, checkout)
    fresh = [replace(new_memory(ctx, draft, None), owner=checkout) for draft in drafts]
    pairs, gone, added = _paired(stored, fresh)
    for old in gone:
        memories.update(old, markers.wordless(old))
    for old, new in pairs:
        if old.content != new.content:
            memories.update(old, replace(new, id=old.id, revision=old.revision + 1))
        elif (old.kind, old.tags, old.file) != (new.kind, new.tags, new.file):
            memories.update(old, replace(old, kind=new.kind, tags=new.tags, details=new.details))
    for new in added:
        # A rule that comes back with its branch takes its old row, unless an edit has that now.
        name = digest(f"{checkout} {new.content}")
        while (held := memories.get(name)) and held.state == "active":
            name = digest(name)
        if held:
            memories.update(held, replace(new, id=name, revision=held.revision + 1))
        else:
            memories.insert(replace(new, id=name))


def _paired(
    before: list[Memory], after: list[Memory]
) -> tuple[list[tuple[Memory, Memory]], list[Memory], list[Memory]]:
    """The rules that are the same by text, or else by key or file; then the rest of each list."""
    pairs = []
    for trait in map(attrgetter, ("content", "tags", "file")):
        waiting: dict[object, list[Memory]] = defaultdict(list)
        for old in before:
            waiting[trait(old)].append(old)
        unpaired = []
        for new in after:
            if trait(new) and (alike := waiting[trait(new)]):
                pairs.append((alike.pop(0), new))
            else:
                unpaired.append(new)
        before, after = [old for alike in waiting.values() for old in alike], unpaired
    return pairs, before, after


def _drop_removed_checkouts(ctx: Context) -> None:
    for checkout, known in ctx.store.state.all(_TOPIC).items():
        top = folder_of(known["key"], places.machine_id(ctx.folders))
        if top and not _has_rules(top):
            _replace(ctx, checkout, [])
            ctx.store.state.delete(_TOPIC, checkout)


def _stored(ctx: Context, checkout: str) -> list[Memory]:
    return ctx.store.memories.find(Filter(view=View(checkout, None, "global"), kinds=RECORD_KINDS))
