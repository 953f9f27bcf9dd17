"""The sections of a Markdown file that hold memories of a kind other than raw."""

import re

from memstrata.formats.markdown import read_markdown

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


def typed_entries(text: str) -> dict[str, str]:
    """The kind of each entry under a heading such as `## Beliefs`, by the entry's content.

    A first-level heading is the file's title, and `## Release notes` names a subject, not a kind.
    """
    titles = (line.strip("# \t") for line in re.findall(r"(?m)^ {0,3}#{2,6}[ \t].{1,80}", text))
    kinds = {
        title: _KINDS[found[1].lower()] for title in titles if (found := _TITLE.fullmatch(title))
    }
    notes = read_markdown(text).notes if kinds else []
    return {
        note.content: kinds[title] for note in notes for title in note.sections if title in kinds
    }
