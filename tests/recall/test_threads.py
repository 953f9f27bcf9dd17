"""A thread's end is found by meaning and structure."""

import pytest

from memstrata.recall.threads import thread_end
from tests.transcripts import claude_talk, edited, jsonl

TURNS = [
    ["thumbnails come out sideways", edited("thumbs.py"), "I swapped width and height."],
    ["they're rotated exactly as before", edited("thumbs.py"), "I turned each image 90 degrees."],
    ["half of them are upside down now", edited("thumbs.py"), "Thumbnails now follow EXIF tags."],
    ["lovely, thank you", "You are welcome."],
    ["add a newsletter signup to the footer", edited("footer.html"), "The footer has a form."],
    ["write a script that prunes old backups", edited("prune.sh"), "prune.sh keeps 30 backups."],
    ["keep 60 rather", edited("prune.sh"), "It keeps 60."],
]


@pytest.fixture(params=[pytest.param("meaning", marks=pytest.mark.embedder), "words"])
def end_of(m, ctx, workspace):
    (workspace / "t.jsonl").write_text(jsonl(*claude_talk(TURNS, workspace)))
    m.ingest(workspace / "t.jsonl")
    by_text = {one.content: one for one in m.raw_list(limit=100)}
    return lambda text: [one.content for one in thread_end(ctx, by_text[text])]


def test_a_wrong_answer_leads_to_the_last_one_and_not_to_the_thanks(end_of):
    last = ["half of them are upside down now", "Thumbnails now follow EXIF tags."]
    assert end_of("thumbnails come out sideways") == last
    assert end_of("I turned each image 90 degrees.") == last
    assert end_of("Thumbnails now follow EXIF tags.") == []


def test_the_next_task_is_another_thread(end_of):
    assert end_of("add a newsletter signup to the footer") == []
    assert end_of("prune.sh keeps 30 backups.") == ["keep 60 rather", "It keeps 60."]


def test_another_owners_conversation_of_the_same_name_is_not_read(open_stack):
    def say(owner, *texts):
        stack = open_stack(owner=owner)
        stack.ingest(
            [{"conversation": "c", "role": "user", "text": text, "id": text} for text in texts]
        )
        return stack

    ana = say("ana", "the export is slow")
    say("ben", "still slow, the export")
    assert thread_end(ana._ctx, ana.raw_list()[0]) == []
