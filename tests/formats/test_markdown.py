import pytest

from memstrata.formats.markdown import read_markdown, read_memory_files


def contents(text):
    return [note.content for note in read_markdown(text).notes]


def test_children_and_continuation_lines_stay_with_their_parent():
    text = "- Deploy on Tuesdays\n  unless frozen\n  - ask ops\n    1. in chat\n- Use uv\n"
    assert contents(text) == [
        "Deploy on Tuesdays\n  unless frozen\n  - ask ops\n    1. in chat",
        "Use uv",
    ]


def test_numbered_steps_stay_together_and_with_their_lead_in():
    (note,) = read_markdown("To release:\n\n1. Tag\n2. Push\n").notes
    assert (note.text, note.steps) == ("To release:\n1. Tag\n2. Push", ("Tag", "Push"))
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
    document = read_markdown(text)
    assert document.meta["type"] == "feedback"
    assert [note.content for note in document.notes] == [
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
    read = read_memory_files(folder / "MEMORY.md")
    assert [(path.name, [n.text.split("\n")[0] for n in doc.notes]) for path, doc in read] == [
        ("MEMORY.md", ["A fact of its own"]),
        ("my tools.md", ["Use uv"]),
    ]
