import random
import re

import pytest

from memstrata.capture.readers.inputs import file_input
from memstrata.capture.readers.memory_index import linked_files
from memstrata.capture.readers.notes import read_notes
from memstrata.core.formats import markdown, markdown_blocks
from memstrata.domain import limits
from memstrata.domain.errors import LimitError
from tests.capture.readers.samples import piped


def read(text, name=None):
    """The entries, and what was left out."""
    found = piped(text, name)
    entries = [entry.text for entry in read_notes(found).entries]
    return entries, [one.text for one in found.omissions.listed if one.text]


def contents(text, name=None):
    return read(text, name)[0]


def test_children_and_continuation_lines_stay_with_their_parent():
    text = "- Deploy on Tuesdays\n  unless frozen\n  - ask ops\n    1. in chat\n- Use uv\n"
    assert contents(text) == [
        "Deploy on Tuesdays\n  unless frozen\n  - ask ops\n    1. in chat",
        "Use uv",
    ]


def test_numbered_steps_stay_together_and_with_their_lead_in():
    assert contents("To release:\n\n1. Tag\n2. Push\n") == ["To release:\n1. Tag\n2. Push"]
    assert contents("# Release\n1. Tag\n2. Push") == ["Release: 1. Tag\n2. Push"]


def test_a_long_list_under_a_lead_in_is_many_entries_that_each_carry_it():
    found = contents("Servers:\n" + "".join(f"- host{n} runs the job {n}\n" for n in range(200)))
    assert (len(found), found[7]) == (200, "Servers: host7 runs the job 7")


def test_comments_in_a_fence_are_code_and_not_headings():
    text = "# Build\nRun this.\n```sh\n# clean first\nmake clean\n```\n- Then test"
    assert contents(text) == [
        "Build: Run this.\n\n```sh\n# clean first\nmake clean\n```",
        "Build: Then test",
    ]


def test_entries_carry_their_heading_path_and_rows_their_column_names():
    text = (
        "# App\n## Empty\n## Ports\n| Service | Port |\n|-|-|\n| api | 80 |\n| | |\n# Team\nSmall"
    )
    assert contents(text) == ["App > Ports: Service: api; Port: 80", "Team: Small"]


def test_a_topic_file_is_one_memory_with_its_reasons():
    text = (
        "---\nname: Pushing\ndescription: Rule: never force-push\nmetadata:\n  type: feedback\n"
        "---\nAsk first.\n\n---\n\n**Why:** work was lost.\n"
    )
    assert contents(text) == [
        "Pushing: Rule: never force-push\n\nAsk first.\n\n---\n\n**Why:** work was lost."
    ]


def test_rules_in_the_body_are_neither_front_matter_nor_headings():
    assert contents("---\nFirst note here\n---\nSecond note\n---\n") == [
        "First note here",
        "Second note",
    ]


def test_a_reason_stays_with_its_rule():
    assert contents("Pin versions.\n\n**Why:** builds broke.") == [
        "Pin versions.\n\n**Why:** builds broke."
    ]


@pytest.mark.parametrize(
    "template",
    [
        "# Memory\n\n_Write down what matters._\n\n## People\n- **Name:**\n- [Add a person]\n-\n",
        "# Notes\n<!-- one fact\na line -->\n## Goals\n1. TODO\n2. ...\n\n| A | B |\n|-|-|\n| | |",
        "---\nname: {{name}}\ndescription: {{one line}}\n---\n{{content}}\n",
        "- **Pronouns:** _(optional)_\n- **Zone:** <your time zone>\n- [ ] \n",
    ],
)
def test_an_unfilled_template_gives_nothing(template):
    assert contents(template) == []


def test_the_filled_part_of_a_template_is_kept():
    text = "- **Name:** Ana\n- **Zone:**\n- Ports: [80, 443]\n- Tool: (uv)\n- [x] Ship it"
    assert contents(text) == ["**Name:** Ana", "Ports: [80, 443]", "Tool: (uv)", "[x] Ship it"]


def test_a_private_span_across_entries_is_dropped_whole():
    assert contents("- open\n\n<private>\n\n- one\n- two\n\n</private>\n\n- also") == [
        "open",
        "also",
    ]


def test_an_index_is_followed_only_inside_its_folder(workspace):
    folder = workspace / "memory"
    folder.mkdir()
    (workspace / "outside.md").write_text("Not ours")
    (folder / "sly.md").symlink_to(workspace / "outside.md")
    (folder / "my tools.md").write_text("Use uv")
    (folder / "MEMORY.md").write_text(
        "# Index\n- [Tools](my%20tools.md) - what to use\n- [Out](../outside.md)\n"
        f"- [Abs]({workspace}/outside.md)\n- [Sly](sly.md)\n- [Gone](gone.md)\n"
        "- [Self](MEMORY.md)\n- A fact of its own\n  - [Tools](my%20tools.md)\n"
    )
    index = file_input(folder / "MEMORY.md", asked_for=True)
    assert [found.path.name for found in linked_files(index)] == ["my tools.md"]
    (entry,) = read_notes(index).entries
    assert entry.text.startswith("Index: A fact of its own")


def test_an_index_line_is_kept_where_it_is_more_than_a_pointer(workspace):
    for name in ("style.md", "ledger.md"):
        (workspace / name).write_text("Use tabs")
    remark = "Restart it only after the snapshot. " * 5
    (workspace / "MEMORY.md").write_text(
        f"- [Router](gone.md) - use one stack\n- [Style](style.md) - tabs\n"
        f"- [Long](style.md) {remark}\n\n"
        "| Service | Runbook | Remark |\n|-|-|-|\n| Ledger | [how](ledger.md) | 02:00 |\n"
    )
    index = file_input(workspace / "MEMORY.md", asked_for=True)
    assert [entry.text for entry in read_notes(index).entries] == [
        "[Router](gone.md) - use one stack",
        f"[Long](style.md) {remark.strip()}",
        "Service: Ledger; Runbook: [how](ledger.md); Remark: 02:00",
    ]
    assert [one.text for one in index.omissions.listed] == ["[Style](style.md) - tabs"]
    assert [found.path.name for found in linked_files(index)] == ["style.md", "ledger.md"]


@pytest.mark.parametrize(
    "note",
    [
        "Never deploy on a Friday:",
        "Owner: [Ana]",
        "Wrap it in: <Suspense>",
        "Greeting: {{name}}",
        "Migration: TODO",
        "[ask Ana first]",
        "_Never deploy on Fridays._",
        "Hide it with `<!-- a comment -->` in the page",
    ],
)
def test_a_note_that_only_looks_like_a_template_is_kept(note):
    assert contents(note) == [note]
    assert contents(f"- {note}\n- Use uv\n- **Name:**") == [note, "Use uv"]


def test_what_is_no_note_is_named():
    text = (
        "# Ideas\n## Empty\n## Full\n<!-- hidden -->\n\n![[Meetings.base]]\n\n- Kept\n- **Name:**"
    )
    kept, named = read(text)
    assert kept == ["Ideas > Full: Kept"]
    assert sorted(named) == ["![[Meetings.base]]", "**Name:**", "Empty", "hidden"]


def test_a_row_keeps_all_its_cells():
    text = "| Run | Use |\n|---|---|\n| `ps | grep a` | finds it |\n| a \\| b | c | d |\n`x|y"
    assert contents(text) == [
        "Run: `ps | grep a`; Use: finds it",
        "Run: a | b; Use: c; d",
        "Run: `x; Use: y",
    ]


def test_a_section_sign_parts_entries_but_not_code():
    text = "Java 21\n§\n- metric units\n§\n```\n§\n• a\n```"
    assert contents(text) == ["Java 21", "metric units", "```\n§\n• a\n```"]


def test_a_word_processors_spaces_and_bullets_read_like_plain_ones():
    plain = "# Tools\n- Use uv\n  - not pip\n- Lint\n\n1. Tag\n2. Push"
    odd = "#\xa0Tools\n-\xa0Use uv\n\xa0\xa0◦\xa0not pip\n•\tLint\n\xa0\n1.\xa0Tag\n2.\u202fPush"
    assert contents(odd) == contents(plain)


def test_an_obsidian_note_has_its_name_as_title_and_its_properties_as_content():
    fields = 'director: "[[Ilse]]"\nSeen with:\n  - "[[Oren]]"\n  - Ana\ncssclasses: wide'
    text = f"---\n{fields}\n---\nGood"
    assert read(text, "2026-05-08 Paper Harbour.md") == (
        ["Paper Harbour: Good\n\ndirector: [[Ilse]]; seen with: [[Oren]], Ana"],
        ["cssclasses: wide"],
    )
    assert contents("---\nrating: 7\n---\n", "Harbour.md") == ["Harbour: rating: 7"]
    assert contents("# Paper Harbour\nGood", "Paper Harbour.md") == ["Paper Harbour: Good"]


def test_a_plain_file_name_is_a_title_only_in_a_vault(workspace):
    assert contents("Good", workspace / "harbour.md") == ["Good"]
    (workspace / ".obsidian").mkdir()
    assert contents("Good", workspace / "harbour.md") == ["harbour: Good"]


def test_each_of_cursors_rules_says_where_it_applies():
    fields = "description: House\nglobs: **/*.py\nalwaysApply: false"
    text = f"---\n{fields}\n---\n# Money\n- Pennies\n- No floats"
    assert contents(text, "house.mdc") == [
        "House (for **/*.py) > Money: Pennies",
        "House (for **/*.py) > Money: No floats",
    ]


def test_long_lists_tables_and_fences_outlast_the_parsers_window(monkeypatch):
    items = "".join(f"- item {n}\n  more\n" for n in range(30))
    rows = "".join(f"| row {n} | b |\n" for n in range(30))
    text = f"# Top\n{items}\n| A | B |\n|-|-|\n{rows}\n```\n" + "# code\n" * 30 + "```\n\nEnd"
    whole = contents(text)
    monkeypatch.setattr(markdown_blocks, "_LINES_AT_ONCE", 7)
    cut = contents(text)
    assert (cut[:59], cut[-1], cut[-2].count("# code")) == (whole[:59], "Top: End", 30)


def test_a_private_span_is_dropped_across_the_pieces_of_a_large_file(monkeypatch):
    monkeypatch.setattr(markdown, "_PIECE", 8)
    assert contents("- open\n\n<private>\n" + "- salary\n" * 20 + "</private>\n\n- also") == [
        "open",
        "also",
    ]


def test_a_file_of_too_many_entries_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(limits, "FILE_ENTRIES", 2)
    assert contents("- a\n- b\n- a") == ["a", "b"]
    with pytest.raises(LimitError, match=r"big\.md: it has more than the limit of 2 entries"):
        contents("- a\n- b\n- c", "big.md")


SHAPES = [
    *("W W", "W:", "**W:**", "_W W_", "[W]", "<W>", "{{W}}", "W: [W]", "[Add W]", "![[W]]"),
    *("# W", "## W", "### W W", "W\n===", "W\n-----", "---", "§", "", "", "", "    W", "> W"),
    *("- W", "  - W", "- W:", "-\xa0W", "• W", "1. W", "- [ ] W", "- [W](W.md) - W", "- "),
    *("```", "~~~W", "<!-- W -->", "<!-- W", "W -->", "`W <!-- W --> `", "<div>W", "Why: W"),
    *("| W | W |", "|-|-|", "| W | W |\n|-|-|", "| `W | W` | W | W |", "| | W", "W | W\n--|--"),
    *("# W <!-- W -->", "# " + "W " * 60, "W " * 60, "\tW", "- W\n" * 8),
]
FIELDS = ["W: W", "name: W", "description: W W", "title: W", "type: W", "globs: W", "layout: W"]
FIELDS += ["W:", "W:\n  - W\n  - W", "# W", "W:\n  W: W", "type: feedback", "name: {{W}}"]


@pytest.mark.parametrize("seed", range(6))
def test_every_word_is_in_an_entry_or_is_named_as_left_out(seed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(250):
        monkeypatch.setattr(markdown_blocks, "_LINES_AT_ONCE", rng.choice([5, 9, 4000]))
        front = ["---", *rng.choices(FIELDS, k=3), "---"] if rng.random() < 0.3 else []
        shapes = "\n".join([*front, *rng.choices(SHAPES, k=rng.choice([1, 3, 8, 30]))])
        text = re.sub("W", lambda at: "zq" + str(at.start()).translate(LETTERS), shapes)
        kept, named = read(text, rng.choice(["notes.md", "MEMORY.md", "My Notes.md"]))
        assert words(text) == words(" ".join([*kept, *named])), text


LETTERS = str.maketrans("0123456789", "abcdefghij")


def words(text):
    return set(re.findall("zq[a-j]+", text))
