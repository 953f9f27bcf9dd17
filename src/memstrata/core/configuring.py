"""Changing `config.toml`, keeping the comments and the rest of it."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from memstrata.core.context import Context
from memstrata.core.formats.files import write_text


def configure(ctx: Context, table: Sequence[str], values: Mapping[str, object]) -> None:
    """Set `values` in the table at this path, such as `("model",)`. None removes a value."""
    path = ctx.settings.path
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    tables: list[Any] = [document]
    for step in table:
        tables.append(tables[-1].setdefault(step, {}))
    section = tables[-1]
    for name, value in values.items():
        if value is None:
            section.pop(name, None)
        else:
            section[name] = value
    for parent, step in reversed(list(zip(tables, table, strict=False))):
        if not parent[step]:
            del parent[step]
    write_text(path, tomlkit.dumps(document))
    ctx.settings.reload()
