"""Which folder a stack syncs with, and how the last sync went."""

import re
from pathlib import Path
from typing import NamedTuple

from memstrata.core.context import Context
from memstrata.core.workspace import inode
from memstrata.domain.memory import new_id

_TOPIC = "sync"


class Link(NamedTuple):
    folder: str
    stack: str
    owner: str
    machine: str
    """The name of this machine's own part of the folder: its host name, a dash and `writer`."""
    finished_at: str | None = None
    """When a sync last ran to its end."""
    problems: tuple[str, ...] = ()
    """Of the last try."""

    @property
    def writer(self) -> str:
        return self.machine.rpartition("-")[2]

    @property
    def shared(self) -> Path:
        """One subfolder for each stack name, so that work and home never mix."""
        return Path(self.folder) / self.stack


def machine_name(ctx: Context) -> str:
    """Inside a write. It outlasts a link, since only its writer takes erased text out of a file.

    A copy of the data folder has another inode, and so gets another name.
    """
    import platform

    holder = [inode(ctx.folders.data), ctx.stack, ctx.owner]
    kept = ctx.store.state.get(_TOPIC, "machine")
    if not kept or kept["holder"] != holder:
        host = re.sub(r"[^a-z0-9]+", "-", platform.node().lower().partition(".")[0])[:30]
        kept = {"holder": holder, "name": f"{host or 'machine'}-{new_id()[:8]}"}
        ctx.store.state.set(_TOPIC, "machine", kept, ctx.now())
    return str(kept["name"])


def stored_link(ctx: Context) -> Link | None:
    value = ctx.store.state.get(_TOPIC, "link")
    return Link(**value | {"problems": tuple(value["problems"])}) if value else None


def own_link(ctx: Context) -> Link | None:
    """None also in another owner's use of the stack, and in a backup under another name."""
    link = None if ctx.server else stored_link(ctx)
    return link if link and (link.stack, link.owner) == (ctx.stack, ctx.owner) else None


def save_link(ctx: Context, link: Link | None) -> None:
    if link:
        ctx.store.state.set(_TOPIC, "link", link._asdict(), ctx.now())
    else:
        ctx.store.state.delete(_TOPIC, "link")
