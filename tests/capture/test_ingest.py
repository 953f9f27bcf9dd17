"""Messages and notes."""

import io
import json
from dataclasses import replace

import pytest

from memstrata.capture.ingest import ingest
from memstrata.core import writing
from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.domain.times import iso
from memstrata.domain.view import Filter
from memstrata.records import erasure
from tests.transcripts import jsonl


def stored(ctx, **conditions):
    return ctx.store.memories.find(Filter(**conditions))


def texts(ctx, **conditions):
    return [memory.content for memory in stored(ctx, **conditions)]


def said(number, text, conversation="c1"):
    return {"id": number, "conversation": conversation, "text": text}


def erase(ctx, memory):
    with ctx.store.write():
        erasure.erase(ctx, memory)


def test_a_message_keeps_its_five_fields(m, ctx):
    message = said(7, "Hello") | {"speaker": "Ana", "time": "2026-01-08T14:56:00+01:00"}
    assert m.ingest([message]).added == 1
    (memory,) = stored(ctx)
    assert (memory.kind, memory.ref, memory.conversation, memory.speaker, memory.scope) == (
        "raw",
        "7",
        "c1",
        "Ana",
        "project",
    )
    assert iso(memory.occurred_at) == "2026-01-08T13:56:00Z"


def test_role_and_content_are_accepted_and_machine_turns_skipped(ctx):
    report = ingest(
        ctx,
        [
            {"role": "system", "content": "You are helpful"},
            {"Role": "User", "Content": [{"type": "text", "text": "Hi"}, {"type": "image"}]},
            {"role": "assistant", "content": None},
            {"role": "assistant", "content": "Hello"},
        ],
    )
    assert report.skipped == 2
    assert [(m.content, m.author) for m in stored(ctx)] == [("Hi", "user"), ("Hello", "model")]


def test_positions_go_on_across_calls_and_nothing_is_stored_twice(ctx):
    ingest(ctx, [said(1, "a"), said(1, "x", "c2"), said(2, "b")])
    report = ingest(ctx, iter([said(2, "b"), said(3, "c")]))
    assert (report.added, report.unchanged) == (1, 1)
    assert [m.position for m in stored(ctx, conversation="c1")] == [0, 1, 2]


def test_a_growing_file_with_no_ids_keeps_its_repeats_once_each(ctx, workspace):
    lines = [{"text": "yes"}, {"text": "sure?"}, {"text": "yes"}]
    for count in (2, 3, 3):
        (workspace / "chat.jsonl").write_text(jsonl(*lines[:count]))
        ingest(ctx, "chat.jsonl")
    assert texts(ctx) == ["yes", "sure?", "yes"]


def test_files_of_one_name_with_the_same_ids_are_different_conversations(ctx, workspace):
    for name in ("a", "b"):
        (workspace / name).mkdir()
        (workspace / name / "chat.jsonl").write_text(jsonl({"id": 1, "text": name}))
    ingest(ctx, ["a/chat.jsonl", workspace / "b", "b/chat.jsonl"])
    assert texts(ctx) == ["a", "b"]
    assert len({memory.conversation for memory in stored(ctx)}) == 2


def test_a_reused_id_overwrites_nothing(ctx):
    for _ in range(2):
        ingest(ctx, [{"id": 1, "text": "first call"}])
        ingest(ctx, [{"id": 1, "text": "second call"}])
        ingest(ctx, [said(1, "one"), said(1, "two")])
    assert texts(ctx) == ["first call", "second call", "one", "two"]


def test_an_edit_revises_and_the_old_file_does_not_undo_it(ctx):
    ingest(ctx, [said(1, "port 8080")])
    assert ingest(ctx, [said(1, "port 9090")]).revised == 1
    assert ingest(ctx, [said(1, "port 8080")]).unchanged == 1
    assert [(m.content, m.revision) for m in stored(ctx)] == [("port 9090", 2)]


def test_a_model_neither_writes_as_the_user_nor_overwrites_them(ctx):
    ingest(ctx, [said(1, "mine")])
    ingest(ctx.acting_as("model"), [said(1, "overwritten"), said(2, "theirs")])
    assert [(m.content, m.author) for m in stored(ctx)] == [("mine", "user"), ("theirs", "model")]


def test_each_project_and_each_owner_gets_its_own_copy(ctx, open_stack, tmp_path):
    (tmp_path / "other").mkdir()
    for one in (ctx, open_stack(workspace=tmp_path / "other")._ctx, replace(ctx, owner="bo")):
        assert ingest(one, [said(1, "hello")]).added == 1


def test_an_erased_message_does_not_return(ctx):
    ingest(ctx, [said(1, "plum"), said(2, "pear")])
    erase(ctx, stored(ctx)[0])
    report = ingest(ctx, [said(1, "plum, edited"), said(2, "pear")])
    assert (report.erased, texts(ctx)) == (1, ["pear"])


def test_a_long_message_is_split_and_loses_no_word(ctx):
    text = "備份 word " * (limits.MEMORY_BYTES // 10)
    assert ingest(ctx, [said(1, text)]).added == 2
    assert " ".join(texts(ctx)) == text.strip()
    assert ingest(ctx, [said(1, text)]).unchanged == 2


def test_nuls_and_halves_of_emoji_are_cleaned(ctx):
    ingest(ctx, [said("i\0d", "a\0b \ud83d", "c\udc00") | {"speaker": "A\0na"}])
    assert [(m.content, m.speaker) for m in stored(ctx)] == [("ab \ufffd", "Ana")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'{"speaker": "Ana"}', 'no "text"'),
        (b'{"text": 5}', "must be a string"),
        (b'"text"', "must be an object"),
        (b'{"text": "a", "time": "01/02/2024"}', "ambiguous"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"text": ' + b"[" * 100_000, "100 levels"),
        (json.dumps({"text": "a", "id": "x" * 2000}).encode(), "1 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_line_is_named_and_nothing_is_stored(ctx, workspace, line, cause):
    (workspace / "a.md").write_text("A good note")
    good = jsonl(*(said(number, "fine") for number in range(500))).encode()
    (workspace / "b.jsonl").write_bytes(good + b"\n" + line + b"\n")
    with pytest.raises(UsageError, match=rf"b\.jsonl, line 502: .*{cause}"):
        ingest(ctx, ".")
    assert stored(ctx) == []


def test_a_bad_message_in_a_list_is_numbered_and_nothing_is_stored(ctx):
    with pytest.raises(UsageError, match="message 301"):
        ingest(ctx, [*(said(number, "fine") for number in range(300)), {}])
    assert stored(ctx) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "layout",
    [
        lambda records: jsonl(*records).replace("\n", "\r\n\r\n").rstrip(),
        lambda records: json.dumps(records, ensure_ascii=False),
        lambda records: json.dumps({"messages": records}, indent=1),
        lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
    ],
)
def test_messages_read_alike_however_they_were_saved(ctx, layout, encoding):
    ingest(ctx, io.BytesIO(layout([said(1, "café"), said(2, "🙂")]).encode(encoding)))
    assert texts(ctx) == ["café", "🙂"]


def test_progress_reaches_the_size_of_the_files(ctx, workspace):
    size = (workspace / "a.jsonl").write_text(jsonl(*(said(n, "x" * 99) for n in range(700))))
    heard = []
    ingest(ctx, "a.jsonl", progress=lambda *step: heard.append(step))
    done = [done for step, done, total in heard if step == "storing" and total == size]
    assert (done == sorted(done), done[0] < size, done[-1]) == (True, True, size)


def test_notes_follow_their_file(ctx, workspace):
    def save(*items):
        (workspace / "notes.md").write_text("".join(f"- {item}\n" for item in items))
        report = ingest(ctx, "notes.md")
        return report.added, report.revised, report.unchanged, report.archived

    assert save("The api listens on 8080", "Use uv", "Ship on Friday") == (3, 0, 0, 0)
    assert save("Logs go to stderr", "Use uv", "The api listens on 9090") == (1, 1, 1, 1)
    assert save("Logs go to stderr", "Use uv", "The api listens on 9090") == (0, 0, 3, 0)
    assert [(m.content, m.revision, m.conversation) for m in stored(ctx)] == [
        ("The api listens on 9090", 2, None),
        ("Use uv", 1, None),
        ("Logs go to stderr", 1, None),
    ]
    assert save("The api listens on 8080", "Ship on Friday") == (0, 2, 0, 2)
    assert texts(ctx) == ["The api listens on 8080", "Ship on Friday"]
    assert save() == (0, 0, 0, 2)


def test_what_the_user_did_to_a_note_outlasts_the_next_ingest(ctx, workspace):
    (workspace / "notes.md").write_text("# Old\n- erased\n- archived\n- edited\n")
    ingest(ctx, "notes.md")
    first, second, third = stored(ctx)
    erase(ctx, first)
    with ctx.store.write():
        writing.change(ctx, second, "memory.archived", state="archived")
        writing.change(ctx, third, "memory.revised", content="corrected")
    ingest(ctx, "notes.md")
    assert texts(ctx) == ["corrected"]
    (workspace / "notes.md").write_text("# New\n- erased\n- archived\n")
    ingest(ctx, "notes.md")
    assert texts(ctx) == []


def test_a_repositorys_notes_are_the_same_from_another_worktree(ctx, open_stack, git, workspace):
    git(workspace, "init")
    git(workspace, "worktree", "add", workspace.parent / "tree")
    for folder in (workspace, workspace.parent / "tree"):
        (folder / "2026-01-05.md").write_text("Use uv")
        ingest(open_stack(workspace=folder)._ctx, folder)
    (memory,) = stored(ctx)
    assert (memory.details, iso(memory.occurred_at)) == (
        {"file": "2026-01-05.md"},
        "2026-01-05T00:00:00Z",
    )


def test_piped_notes_never_replace_earlier_ones(ctx):
    for text in (
        b"The api listens on 8080",
        b"The web listens on 8080",
        b"The api listens on 8080",
    ):
        ingest(ctx, io.BytesIO(text))
    assert len(stored(ctx)) == 2


def test_a_folder_gives_its_notes_and_not_its_other_files(ctx, workspace):
    files = {
        "docs/a.txt": "kept",
        "package.json": '{"name": "app"}',
        "tsconfig.json": "{\n// comment\n}",
        "rows.jsonl": '{"x": 1}',
        "main.py": "print()",
        ".git/b.md": "hidden",
        "node_modules/c/README.md": "theirs",
    }
    for name, text in files.items():
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text(text)
    notices = []
    ingest(replace(ctx, listener=lambda message, _: notices.append(message)), workspace)
    assert texts(ctx) == ["kept"]
    for name in ("package.json", "tsconfig.json", "rows.jsonl", "main.py", "node_modules"):
        assert name in " ".join(notices)


def test_a_folder_leaves_out_what_git_ignores_unless_it_is_named(ctx, git, workspace):
    files = {
        ".gitignore": "build/\n*.local.md",
        "a.md": "kept",
        "build/b.md": "built",
        "docs/c.local.md": "a draft",
        "docs/d.local.md": "tracked",
        "inner/.gitignore": "e.md",
        "inner/e.md": "ignored inside",
        ".cursor/rules/f.mdc": "a rule",
        ".cursor/plans/g.md": "a plan",
    }
    for name, text in files.items():
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text(text)
    git(workspace, "init")
    git(workspace / "inner", "init")
    git(workspace, "add", "--force", "docs/d.local.md")
    assert ingest(ctx, "docs").added == 1
    report = ingest(ctx, ".")
    assert texts(ctx) == ["tracked", "kept", "a rule"]
    assert report.left_out["git ignores it; name it to read it"] == 3
    assert ingest(ctx, ["build", "docs/c.local.md"]).added == 2


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"type": "human", "content": "Ask"},
            {"type": "ai", "content": "", "tool_calls": [{"id": "t"}]},
            {"type": "tool", "content": "output"},
            {"type": "ai", "data": {"content": "Reply"}},
        ],
        [
            {"role": "user", "content": "Ask"},
            {"role": "assistant", "tool_calls": [{"id": "t"}]},
            {"type": "reasoning", "content": [{"type": "text", "text": "Hmm"}]},
            {"type": "function_call_output", "call_id": "t", "output": "output"},
            {"role": "model", "parts": [{"text": "Reply"}]},
        ],
    ],
    ids=["langchain", "openai and gemini"],
)
def test_other_libraries_messages_have_the_right_authors(ctx, messages):
    ingest(ctx, messages)
    assert [(m.author, m.content) for m in stored(ctx)] == [("user", "Ask"), ("model", "Reply")]


def test_a_renamed_heading_does_not_undo_the_users_edit(m, ctx, workspace):
    notes = workspace / "notes.md"
    notes.write_text("# Tools\n- Use pip for every install\n- Lint with ruff\n")
    m.ingest(notes)
    m.records.edit(stored(ctx)[0].id, "Use uv for every install", revision=1)
    for heading in ("Tooling", "Tooling", "Kit", "Tools"):
        notes.write_text(f"# {heading}\n- Use pip for every install\n- Lint with ruff\n")
        m.ingest(notes)
        assert texts(ctx) == ["Use uv for every install", f"{heading}: Lint with ruff"]
    notes.write_text("# Tools\n- Use pdm for every install\n- Lint with ruff\n")
    m.ingest(notes)
    assert texts(ctx)[0] == "Tools: Use pdm for every install"


@pytest.mark.parametrize("in_git", [True, False])
def test_a_moved_file_keeps_its_memories_and_its_edits_still_reach_them(m, git, workspace, in_git):
    if in_git:
        git(workspace, "init")
    (old := workspace / "old.md").write_text("- Use uv.\n- Use ruff.\n- The API is on port 80.\n")
    m.ingest(old)
    ids = {one.id for one in m.list()}
    new = old.rename(workspace / "new.md")
    new.write_text(new.read_text().replace("80", "90"))
    report = m.ingest(new)
    assert (report.added, report.revised, report.unchanged) == (0, 1, 2)
    assert {(one.id, one.file[-6:]) for one in m.list()} == {(one, "new.md") for one in ids}
    old.write_text(new.read_text())
    assert m.ingest(old).added == 3  # A copy is no move.


def test_a_tag_that_is_never_closed_archives_no_note(m, workspace):
    (notes := workspace / "notes.md").write_text("- Use uv.\n")
    m.ingest(notes)
    notes.write_text("- Pay is monthly. <private>not yet\n- Use uv.\n- Unread.\n")
    report = m.ingest(notes)
    assert "never closed" in report.omissions[0].text
    assert {one.content for one in m.list()} == {"Use uv.", "Pay is monthly."}
    notes.write_text("- Use pip.\n")
    assert m.ingest(notes).archived == 2
