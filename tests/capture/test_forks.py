import uuid

import pytest

from tests.transcripts import claude_line, jsonl


@pytest.fixture
def write(tmp_path, workspace):
    """A transcript in which the same words have the same id, as in a fork."""

    def write_one(session, *texts, time="2026-03-02T09:00:00Z"):
        ids = (str(uuid.uuid5(uuid.NAMESPACE_URL, text)) for text in texts)
        lines = (
            claude_line(ref, "user", text, workspace, sessionId=session, timestamp=time)
            for ref, text in zip(ids, texts, strict=True)
        )
        (tmp_path / f"{session}.jsonl").write_text(jsonl(*lines))
        return tmp_path / f"{session}.jsonl"

    return write_one


def said(m):
    return sorted(memory.content for memory in m.raw_list())


@pytest.mark.parametrize("order", [1, -1])
def test_forks_store_each_message_once_whichever_is_read_first(m, write, order):
    # The last was made after a compaction, so it does not start where the others do.
    paths = [
        write("a", "one", "two"),
        write("b", "one", "two", "three"),
        write("c", "three", "four"),
    ]
    for _ in range(2):
        m.ingest(paths[::order])
        assert said(m) == ["four", "one", "three", "two"]


def test_a_fork_does_not_bring_back_what_was_erased(m, cli, write):
    m.ingest(write("a", "the first words"))
    cli("memory", "forget", "--yes", m.raw_list()[0].id)
    m.ingest(write("b", "the first words", "new ones"))
    assert said(m) == ["new ones"]
