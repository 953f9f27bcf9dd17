"""Other programs' files, recognised by their content."""

import io
import json
import zipfile

import pytest
import zstandard

from memstrata.capture.ingest import ingest
from memstrata.domain.errors import UsageError
from memstrata.domain.times import iso
from memstrata.domain.view import Filter
from tests.transcripts import TIME, claude_line, codex_line, codex_message, jsonl


@pytest.fixture
def read(ctx, workspace):
    """Ingest twice under a name that tells nothing; returns the format and the memories."""

    def read_one(content):
        (workspace / "data").write_bytes(content.encode() if isinstance(content, str) else content)
        (name,) = ingest(ctx, "data").files
        again = ingest(ctx, "data")
        assert (again.added, again.revised) == (0, 0)
        return name, ctx.store.memories.find(Filter())

    return read_one


def turns(memories):
    return [(memory.author, memory.content) for memory in memories]


def test_a_claude_code_transcript_gives_what_was_said_to_its_own_project(read, ctx, tmp_path):
    app = tmp_path / "app"
    blocks = [
        {"type": "thinking", "thinking": "hmm"},
        {"type": "text", "text": "Done: <goal>kept</goal>"},
        {"type": "tool_use", "name": "Bash", "input": {"command": "ls"}},
    ]
    queued = {"type": "queued_command", "prompt": "And lint", "commandMode": "prompt"}
    text = jsonl(
        {"type": "something-new", "text": "?"},
        {"type": "summary", "summary": "A title", "leafUuid": "u1"},
        claude_line("u1", "user", "<system-reminder>Be good</system-reminder>\nUse pnpm", app),
        claude_line("u2", "assistant", blocks, tmp_path),
        claude_line("u3", "user", [{"type": "tool_result", "content": "output"}], app),
        claude_line("u4", "user", "Caveat", app, isMeta=True),
        claude_line("u5", "user", "Summary so far", app, isCompactSummary=True),
        claude_line("u6", "assistant", "A subagent", app, isSidechain=True),
        claude_line(
            "u7", "user", "<command-name>/x</command-name><command-args></command-args>", app
        ),
        claude_line("u8", "user", "[Request interrupted by user]", app),
        claude_line("u9", "user", {"odd": "shape"}, app, timestamp=[]),
        {"type": "attachment", "uuid": "u10", "attachment": queued},
        [1, 2],
    )
    name, memories = read(text + 'broken\n{"type": "user", "mess')
    assert name == "claude-code"
    assert turns(memories) == [
        ("user", "Use pnpm"),
        ("model", "Done: <goal>kept</goal>"),
        ("user", "And lint"),
    ]
    assert {ctx.store.projects.get(memory.project).name for memory in memories} == {"app"}
    assert (memories[0].conversation, iso(memories[0].occurred_at)) == (
        "s1",
        "2026-02-03T10:00:00Z",
    )


@pytest.mark.parametrize("pack", [bytes, zstandard.compress])
@pytest.mark.parametrize("layers", [{"response_item", "event_msg"}, {"event_msg"}])
def test_a_codex_rollout_gives_each_turn_once(read, workspace, pack, layers):
    item = {"type": "AgentMessage", "content": [{"type": "Text", "text": "Noted"}]}
    lines = [
        codex_line("session_meta", id="r1", cwd=str(workspace)),
        codex_message("developer", "Sandbox rules"),
        codex_message(
            "user", "# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>x</INSTRUCTIONS>"
        ),
        codex_message("user", "<environment_context>\n<cwd>/app</cwd>\n</environment_context>"),
        codex_message("user", "Use pnpm"),
        codex_line("event_msg", type="user_message", message="Use pnpm"),
        codex_line("response_item", type="function_call_output", output="files"),
        codex_line("event_msg", type="item_completed", item=item),
        codex_message("assistant", "Noted"),
    ]
    kept = [line for line in lines if line["type"] in {"session_meta", *layers}]
    name, memories = read(pack(jsonl(*kept).encode()))
    assert (name, memories[0].conversation) == ("codex", "r1")
    assert turns(memories) == [("user", "Use pnpm"), ("model", "Noted")]


def chatgpt_export(answer="Lisbon"):
    def node(parent, role, *parts, **extra):
        content = {"content_type": "text", "parts": parts}
        message = {"author": {"role": role}, "create_time": None, "content": content} | extra
        return {"parent": parent, "message": message}

    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", "Custom instructions", metadata=hidden),
        "b": node("a", "user", {"content_type": "image_asset_pointer"}, "Where to?"),
        "c": node("b", "assistant", "search(...)", recipient="web"),
        "d": node("c", "tool", "results"),
        "e": node("d", "assistant", answer, create_time=1770112860.5),
        "retry": node("b", "assistant", "Abandoned"),
    }
    chat = {"id": "g1", "create_time": 1770112800, "current_node": "e", "mapping": mapping}
    return json.dumps([chat])


def test_a_chatgpt_export_gives_the_branch_that_was_kept(read):
    name, memories = read(chatgpt_export())
    assert (name, turns(memories)) == ("chatgpt", [("user", "Where to?"), ("model", "Lisbon")])
    assert [iso(memory.occurred_at) for memory in memories] == [
        "2026-02-03T10:00:00Z",
        "2026-02-03T10:01:00.500000Z",
    ]


def test_halves_of_emoji_in_an_export_spoil_nothing_around_them(read):
    _, memories = read(chatgpt_export("🙂\udc3d \\ud83d \ud83dé" * 9000))
    assert memories[1].content == "🙂\ufffd \\ud83d \ufffdé" * 9000


def test_a_zipped_export_gives_its_conversations_only(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations-000.json", chatgpt_export())
        archive.writestr("conversations-001.json", chatgpt_export("Porto").replace("g1", "g2"))
        archive.writestr("message_feedback.json", '[{"id": "f", "content": "{}"}]')
        archive.writestr("upload.md", "A file that was attached")
    _, memories = read((tmp_path / "export.zip").read_bytes())
    assert [memory.content for memory in memories] == ["Where to?", "Lisbon", "Where to?", "Porto"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (chatgpt_export()[:-1].encode() + b', {"id": "cut', "not valid JSON after 1 items"),
        (b"PK\x03\x04 and no more", "archive is damaged"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 50, "zstd"),
        (b'[{"mapping": ' + b"[" * 200, "100 levels"),
        (b'{\n"beliefs": []\n}', "memstrata import"),
        (b"\x89PNG\0\0", "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_unknown_file_is_refused_whole(read, ctx, content, cause):
    with pytest.raises(UsageError, match=f"data: .*{cause}"):
        read(content)
    assert ctx.store.memories.count(Filter()) == 0


@pytest.mark.parametrize("linked", [True, False])
def test_a_claude_ai_export_gives_text_without_thinking(read, linked):
    def message(uuid, parent, sender, text, **extra):
        links = {"parent_message_uuid": parent} if linked else {}
        return {"uuid": uuid, "sender": sender, "text": text, "created_at": TIME} | links | extra

    blocks = [{"type": "thinking", "thinking": "hmm"}, {"type": "text", "text": "Lisbon"}]
    messages = [
        message("1", "0", "human", "Where to?", content=[]),
        *([message("2", "1", "assistant", "Abandoned")] if linked else []),
        message("3", "1", "assistant", "hmm Lisbon", content=blocks),
    ]
    name, memories = read(json.dumps([{"uuid": "k1", "chat_messages": messages}], indent=2))
    assert (name, turns(memories)) == ("claude.ai", [("user", "Where to?"), ("model", "Lisbon")])


@pytest.mark.parametrize("wrap", [list, lambda items: {"count": 1, "results": items}])
def test_mem0_memories_stand_alone_with_their_date_and_user(read, wrap):
    item = {"id": "m1", "memory": "Likes tea", "user_id": "ana", "created_at": TIME}
    name, (memory,) = read(json.dumps(wrap([item | {"updated_at": None}])))
    assert (name, memory.content, memory.tags) == ("mem0", "Likes tea", ("user:ana",))
    assert (memory.conversation, iso(memory.occurred_at)) == (None, "2026-02-03T10:00:00Z")


def test_a_knowledge_graph_is_merged_and_each_observation_names_its_entity(read):
    ada = {"type": "entity", "name": "Ada", "entityType": "person"}
    works = {"type": "relation", "from": "Ada", "to": "Acme", "relationType": "works_at"}
    lines = jsonl(
        ada | {"observations": ["likes tea"]},
        ada | {"observations": ["likes tea", "cycles"]},
        {"type": "entity", "name": "Acme", "entityType": "company", "observations": []},
        works,
        works,
    )
    name, memories = read(lines.rstrip())
    assert name == "mcp-memory"
    assert [memory.content for memory in memories] == [
        "Ada (person): likes tea",
        "Ada (person): cycles",
        "Acme (company)",
        "Ada works at Acme",
    ]


def test_an_auto_memory_folder_goes_to_the_project_of_the_transcripts_beside_it(ctx, tmp_path):
    folder = tmp_path / "claude" / "projects" / "-app"
    files = {
        "s1.jsonl": jsonl(claude_line("u1", "user", "Hello", tmp_path / "app")),
        "s1/tool-results/big.txt": "tool output",
        "memory/MEMORY.md": "- [Pushing](pushing.md) - ask first",
        "memory/pushing.md": f"---\ntype: feedback\nmodified: {TIME}\n---\nAsk.\n\n- Why: a loss",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    assert ingest(ctx, folder / "memory" / "MEMORY.md").added == 1
    assert ingest(ctx, tmp_path / "claude").added == 1
    note, message = ctx.store.memories.find(Filter())
    assert turns([note]) == [("model", "Ask.\n\n- Why: a loss")]
    assert (note.project, note.occurred_at) == (message.project, message.occurred_at)


def zip_of(name, method=zipfile.ZIP_STORED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        archive.writestr(name, "A note")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zip_of("é.md").replace("é".encode(), b"\xff\xff"), "archive is damaged"),
        (zip_of("a.md", zipfile.ZIP_BZIP2), "unzip it first"),
        (b'[{"text": "Ana\xed\xa0\x80"}]', "UTF-8"),
        (b'{"text": "Hi", "x": ' + b"[" * 100 + b"]" * 100 + b"}", "100 levels"),
    ],
    ids=["name", "method", "surrogate", "nesting"],
)
def test_what_a_parser_lets_through_is_refused_by_name(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)
