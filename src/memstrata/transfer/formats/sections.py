"""The sections of a Markdown file that hold memories of a kind other than raw."""

import re

from memstrata.core.formats.markdown import Note

_KINDS = {
    **{kind: kind for kind in ("episode", "note", "belief", "value", "goal", "drive")},
    **{kind: kind for kind in ("relationship", "lesson", "decision")},
    "insight": "note",
    "principle": "value",
}
_TITLE = re.compile(
    rf"(?i)[\W\d_]*(?:(?:my|core|key|current|active|recent) )?({'|'.join(_KINDS)})s?"
    r"(?: learned| learnt)?[\W_]*"
)


def kind_of(note: Note) -> str | None:
    """The kind of an entry under a heading such as `## Beliefs`.

    A first-level heading is the file's title, and `## Release notes` names a subject, not a kind.
    """
    titles = filter(None, map(_TITLE.fullmatch, reversed(note.sections)))
    return next((_KINDS.get(title[1].lower()) for title in titles), None)
