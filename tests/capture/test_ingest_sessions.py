"""Conversations of other clients, with the right speakers, or named with a reason."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from memstrata.capture.backlog import Said
from memstrata.capture.following import follow
from memstrata.capture.ingest import ingest
from memstrata.domain.errors import UsageError
from memstrata.domain.times import iso
from memstrata.domain.view import Filter
from memstrata.domain.work import Step
from tests.capture.readers import sessions
from tests.capture.readers.sessions import SAID
from tests.transcripts import jsonl


def stored(ctx):
    return ctx.store.memories.find(Filter())


def turns(ctx):
    return [(memory.author, memory.content) for memory in stored(ctx)]


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def project_names(ctx):
    return {ctx.store.projects.get(memory.project).name for memory in stored(ctx)}


def named(report):
    return {re.split(r"[/\\]", one.file)[-1]: one.reason for one in report.omissions}


SAVED = [
    ("gemini", lambda _: sessions.gemini()),
    ("gemini", lambda _: sessions.older_gemini()),
    ("gemini", lambda _: json.dumps(json.loads(sessions.older_gemini()))),
    ("gemini", lambda _: json.dumps(json.loads(sessions.older_gemini()), sort_keys=True)),
    ("opencode", lambda folder: json.dumps(sessions.opencode_session(folder), indent=2)),
    ("openclaw", sessions.openclaw),
    ("cursor", lambda _: sessions.cursor()),
    ("aider", lambda _: sessions.AIDER),
    ("aider", lambda _: sessions.AIDER.replace("  \n", "\n")),
    ("specstory", lambda _: sessions.SPECSTORY),
    ("chat", lambda _: sessions.chat("**User**", "**Cursor**")),
    ("chat", lambda _: sessions.chat("## User", "## Assistant")),
    ("chat", lambda _: sessions.chat("You said:", "ChatGPT said:")),
    ("chat", lambda _: sessions.chat("user:", "assistant:", " ")),
    ("chat", lambda _: sessions.chat("Me:", "Claude:", " ")),
    ("chat", lambda _: sessions.chat("## Prompt:", "## Response:")),
    ("chat", lambda _: "Skip to content\n" + sessions.chat("You said:", "ChatGPT said:", "\n")),
    ("chat", lambda _: sessions.CLAUDE_CODE_SCREEN),
    ("chat", lambda _: sessions.GEMINI_SHARED),
]


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize(("format", "text"), SAVED)
def test_only_what_was_said_is_stored_once(ctx, workspace, format, text, encoding, line_end):
    (workspace / "data").write_bytes(text(workspace).replace("\n", line_end).encode(encoding))
    assert ingest(ctx, "data").files == {format: 1}
    again = ingest(ctx, "data")
    assert (turns(ctx), again.unchanged) == (SAID, len(SAID))
    assert len({memory.conversation for memory in stored(ctx)}) == 1
    if format != "chat":
        assert iso(stored(ctx)[1].occurred_at) == "2026-02-03T10:00:00Z"
    if format in ("gemini", "opencode", "openclaw"):
        (step,) = stored(ctx)[1].details["work"]
        assert step == str(Step("failed", "npm i", sessions.MISSING))


@pytest.mark.parametrize(
    "notes",
    [
        "## User\n- Lives in Oslo\n\n## Assistant\n- Is called Pip",
        "Answer briefly, like this.\n\nUser: Hi\nAssistant: Hello",
        "# Prompt\n```\nUser: Hi\nAssistant: Hello\n```",
        "User: admin\nHost: db1",
    ],
)
def test_notes_that_mention_speakers_are_still_notes(ctx, workspace, notes):
    save(workspace, {"notes.md": notes})
    assert ingest(ctx, "notes.md").files == {"notes": 1}


def test_notes_that_turn_out_to_be_a_chat_are_archived(ctx, workspace):
    for text in ("Use pnpm", sessions.SPECSTORY):
        save(workspace, {"chat.md": text})
        report = ingest(ctx, "chat.md")
    assert (report.archived, turns(ctx)) == (1, SAID)


def test_import_does_not_take_a_chat_for_notes(m, workspace):
    save(workspace, {"chat.md": sessions.SPECSTORY})
    with pytest.raises(UsageError, match="is a conversation"):
        m.import_file("chat.md")


def test_a_heading_in_an_answer_is_not_aiders_user(ctx, workspace):
    save(workspace, {"h.md": sessions.AIDER.replace("Done.", "#### Always use tabs\nDone.")})
    ingest(ctx, "h.md")
    assert turns(ctx)[1] == ("model", "#### Always use tabs\nDone.")


def test_geminis_folder_gives_each_session_to_its_project(ctx, tmp_path):
    files = {
        "app/.project_root": str(tmp_path / "app"),
        "app/chats/session-1.jsonl": sessions.gemini(),
        "app/chats/s1/helper.jsonl": sessions.gemini(sessionId="s2", kind="subagent"),
        "app/plans/plan.md": "Always use tabs",
        "ab12/chats/session-2.jsonl": sessions.gemini(sessionId="s3"),
    }
    save(tmp_path / ".gemini" / "tmp", files)
    report = ingest(ctx, tmp_path / ".gemini" / "tmp")
    assert (turns(ctx), project_names(ctx)) == (SAID, {"app"})
    assert {"helper.jsonl", "plans", "session-2.jsonl"} <= named(report).keys()


def test_cursors_folder_is_matched_to_a_folder_on_disk(ctx, tmp_path):
    (tmp_path / "my app.v2").mkdir()
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(tmp_path / "my app.v2")).strip("-")
    files = {
        f"{slug}/agent-transcripts/c1/c1.jsonl": sessions.cursor(),
        f"{slug}/terminals/1.txt": "Always use tabs",
        "long-gone/agent-transcripts/c2.jsonl": sessions.cursor(),
    }
    save(tmp_path / "projects", files)
    report = ingest(ctx, tmp_path / "projects")
    assert (turns(ctx), project_names(ctx)) == (SAID, {"my app.v2"})
    assert (stored(ctx)[0].conversation, named(report).keys()) == ("c1", {"terminals", "c2.jsonl"})


def test_opencodes_database_is_read_and_left_as_it_was(ctx, tmp_path):
    save(tmp_path / "opencode", {"tool-output/a.txt": "Always use tabs"})
    sessions.opencode_database(
        tmp_path / "opencode" / "opencode.db",
        sessions.opencode_session(tmp_path / "app"),
        sessions.opencode_session(tmp_path / "app", "s2", parent="s1"),
    )
    assert ingest(ctx, tmp_path / "opencode").files == {"opencode": 1}
    assert (turns(ctx), project_names(ctx)) == (SAID, {"app"})
    assert [path.name for path in (tmp_path / "opencode").glob("*.db*")] == ["opencode.db"]


def test_answers_and_refusals_in_gemini_and_opencode_are_the_users(ctx, workspace):
    asked = {"questions": [{"question": "Which?"}]}
    result = [{"functionResponse": {"response": {"output": '{"answers": {"0": "Redis"}}'}}}]
    call = {"id": "t", "name": "ask_user", "args": asked, "result": result}
    refusal = "The user rejected permission to use this specific tool call with the following"
    parts = [
        {
            "id": "a",
            "tool": "question",
            "state": {"input": asked, "metadata": {"answers": [["A"]]}},
        },
        {"id": "b", "tool": "edit", "state": {"error": f"{refusal} feedback: Not that file"}},
    ]
    message = {"info": {"role": "assistant", "sessionID": "s"}, "parts": parts}
    save(workspace, {"a.jsonl": jsonl({"type": "gemini", "toolCalls": [call]})})
    save(workspace, {"b.json": json.dumps([message])})
    ingest(ctx, ".")
    assert turns(ctx) == [
        ("user", "> Which?\n\nRedis"),
        ("user", "> Which?\n\nA"),
        ("user", "Not that file"),
    ]


def test_what_a_hook_captured_is_not_stored_again_from_the_session(ctx, workspace):
    said = [Said("user", "Use pnpm"), Said("assistant", "Trying.\nDone."), Said("user", "yes")]
    follow(ctx, "s1", said=said, seconds=60)
    save(workspace, {"session.jsonl": sessions.gemini()})
    assert [ingest(ctx, "session.jsonl").added for _ in range(2)] == [1, 0]


def test_a_session_in_which_nothing_was_said_is_named(ctx, workspace):
    save(workspace, {"s.jsonl": jsonl({"type": "session", "id": "s", "cwd": "/"})})
    notices = []
    ingest(replace(ctx, listener=lambda message, _: notices.append(message)), "s.jsonl")
    assert notices == ["Left out 1 (it holds no message, or only a subagent's): s.jsonl"]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_slack_export_names_its_members_and_takes_none_for_the_user(ctx, tmp_path, zipped):
    files = {"users.json": sessions.SLACK_USERS, "general/2026-02-03.json": sessions.SLACK_DAY}
    save(folder := tmp_path / "slack", files)
    report = ingest(ctx, shutil.make_archive(folder, "zip", folder) if zipped else folder)
    assert [(m.author, m.speaker, m.content) for m in stored(ctx)] == [
        ("file", "Ana", "@bo a < b, see the plan (https://a.example) in #ops"),
        ("file", "ci", "Red"),
    ]
    first = stored(ctx)[0]
    assert (first.conversation, iso(first.occurred_at)[:19]) == (
        "slack:general",
        "2026-02-03T10:00:00",
    )
    assert "joined" in [one.text for one in report.omissions]


@pytest.mark.parametrize("zipped", [False, True])
def test_claudes_memory_and_project_instructions_are_read(ctx, tmp_path, zipped):
    memory = {
        "conversations_memory": "**Work**\n\nRuns a studio.",
        "project_memories": {"p": "Glazes"},
    }
    project = {"uuid": "p", "name": "Pots", "prompt_template": "Quote cone numbers."}
    files = {
        "conversations.json": "[]",
        "users.json": '[{"uuid": "u"}]',
        "memories.json": json.dumps([memory]),
        "projects/p.json": json.dumps(project | {"docs": [{"filename": "kiln.md"}]}),
        "upload.md": "Always use tabs",
    }
    save(folder := tmp_path / "export", files)
    report = ingest(ctx, shutil.make_archive(folder, "zip", folder) if zipped else folder)
    assert turns(ctx) == [
        ("model", "Work: Runs a studio."),
        ("model", "Glazes"),
        ("user", "Pots: Quote cone numbers."),
    ]
    assert "upload.md" in named(report)
    assert "kiln.md" in [one.text for one in report.omissions]


def test_chatgpts_memories_are_read_once_and_its_marks_are_not_text(ctx, workspace):
    answer = (
        'Ask \ue200entity\ue202["people","Ilse","potter"]\ue201 \ue200cite\ue202turn0search3\ue201.'
        " See \ue200url\ue202the plan\ue202https://a.example\ue201【4†source】. 【Note】"
    )
    typed = {"user_context_message_data": {"about_model_message": "Be brief."}}
    saved = "1. [2026-01-02]. Likes tea.\n\n2. [2026-01-03]. Is allergic to walnuts."
    messages = [
        {"author": {"role": "user"}, "metadata": typed},
        {"author": {"role": "assistant"}, "content": {"model_set_context": saved}},
        {"recipient": "bio", "content": {"parts": ["Is allergic to walnuts."]}},
        {"recipient": "bio", "content": {"parts": ["Lives in Oslo."]}},
        {"author": {"role": "assistant"}, "content": {"parts": [answer]}},
    ]
    nodes = {str(n): {"parent": str(n - 1), "message": one} for n, one in enumerate(messages)}
    save(workspace, {"conversations.json": json.dumps([{"id": "c", "mapping": nodes}])})
    assert ingest(ctx, "conversations.json").unchanged == 0
    assert turns(ctx) == [
        ("model", "Ask Ilse. See the plan (https://a.example). 【Note】"),
        ("user", "Be brief."),
        ("model", "Likes tea."),
        ("model", "Is allergic to walnuts."),
        ("model", "Lives in Oslo."),
    ]
    assert iso(stored(ctx)[2].occurred_at).startswith("2026-01-02")


def test_openclaws_database_gives_its_private_chats(ctx, workspace):
    ours = sessions.openclaw(workspace)
    others = {"telegram:group:7": ours.replace("pnpm", "yarn").replace('"s1"', '"s2"')}
    sessions.openclaw_database(workspace / "openclaw-agent.sqlite", main=ours, **others)
    report = ingest(ctx, ".")
    assert (report.files, turns(ctx)) == ({"openclaw": 1}, SAID)
    assert report.left_out == {"not a private chat": 1}


def test_a_group_chat_in_an_openclaw_file_is_not_the_users_word(ctx, workspace):
    text = sessions.openclaw(workspace).replace('\\"sender', '\\"is_group_chat\\": true, \\"sender')
    save(workspace, {"s.jsonl": text})
    assert (ingest(ctx, "s.jsonl").left_out, turns(ctx)) == ({"not a private chat": 1}, [])


@pytest.mark.parametrize("mark", ["13/02/2026, 10:00 - {}: ", "[13.02.26, 10:00:05] {}: "])
def test_a_messengers_chat_has_its_speakers_and_none_is_the_user(ctx, workspace, mark):
    lines = [mark.format("Ana") + "Use pnpm", "and uv", mark.format("Bo Li") + "No: yarn"]
    save(workspace, {"chat.txt": "13/02/2026, 09:00 - Ana made this group\n" + "\n".join(lines)})
    ingest(ctx, "chat.txt")
    said = [(one.author, one.speaker, one.content) for one in stored(ctx)]
    assert said == [("file", "Ana", "Use pnpm\nand uv"), ("file", "Bo Li", "No: yarn")]
