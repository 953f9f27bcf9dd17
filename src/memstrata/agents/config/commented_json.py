"""JSON with comments, and JSON5, changed so that the rest keeps its comments and layout."""

import json
from collections.abc import Mapping
from typing import Any

import json5
from json5.dumper import ModelDumper
from json5.loader import ModelLoader
from json5.model import Comment, JSONObject, walk

from memstrata.domain.errors import UsageError


def read(text: str) -> Any:
    try:
        return json5.loads(text)
    except (ValueError, RecursionError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UsageError(f"it is not JSON, even with comments allowed ({cause})") from None


def rewrite(text: str, wanted: Mapping[str, Any]) -> str:
    """`text`, changed only where it differs from `wanted`."""
    tree = _parse(text)
    comments = _count_comments(tree)
    _update(tree.value, read(text), wanted, "\n  ")
    dumper: Any = ModelDumper()
    written = json5.dumps(tree, dumper=dumper)
    if read(written) != wanted or _count_comments(_parse(written)) < comments:
        raise UsageError("a comment in the part to be changed would be lost")
    return written


def _update(node: Any, old: Mapping[str, Any], new: Mapping[str, Any], margin: str) -> None:
    """New members go first, where no comment at the end of a line is in the way of a comma."""
    for at, name in reversed(list(enumerate(old))):
        value = node.values[at]
        if name not in new:
            _remove(node, at)
        elif isinstance(value, JSONObject) and isinstance(new[name], dict):
            _update(value, old[name], new[name], margin + "  ")
        elif old[name] != new[name]:
            node.values[at] = fresh = _node(new[name], margin)
            fresh.wsc_before, fresh.wsc_after = value.wsc_before, value.wsc_after
    added = [name for name in new if name not in old]
    if added and node.keys:
        node.keys[0].wsc_before[:0], node.leading_wsc = node.leading_wsc, []
    for name in reversed(added):
        key, value = _node(name, margin), _node(new[name], margin)
        key.wsc_before, value.wsc_before = [margin], [" "]
        node.keys.insert(0, key)
        node.values.insert(0, value)
    if not node.keys:
        node.trailing_comma = None


def _remove(node: Any, at: int) -> None:
    """The comments around the member stay, and its own margin goes."""
    key, value = node.keys.pop(at), node.values.pop(at)
    above = key.wsc_before if at else node.leading_wsc
    while above and isinstance(above[-1], str):
        above.pop()
    around = [*(above if at else ()), *value.wsc_after]
    if at < len(node.keys):
        node.keys[at].wsc_before[:0] = around
    else:
        (node.values[-1].wsc_after if at else node.leading_wsc).extend(around)


def _node(value: object, margin: str) -> Any:
    return _parse(json.dumps(value, indent=2, ensure_ascii=False).replace("\n", margin)).value


def _parse(text: str) -> Any:
    return json5.loads(text, loader=ModelLoader())


def _count_comments(tree: Any) -> int:
    spaces = (getattr(node, "leading_wsc", ()) for node in walk(tree))
    nodes = [*walk(tree), *(item for space in spaces for item in space)]
    return sum(isinstance(node, Comment) for node in nodes)
