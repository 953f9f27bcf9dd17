import pytest

from memstrata import UsageError
from memstrata.records import erasure


def say(m, *turns):
    m.ingest(
        [
            {"id": f"{n} {text}", "conversation": "c", "role": role, "content": text}
            for n, (role, text) in enumerate(turns)
        ]
    )


def test_stated_things_are_suggested_with_no_model(cli):
    raw = cli.json("raw", "Hi! We decided to use Redis. I prefer tabs. Lesson: pin the image")
    found = cli.json("suggestions", "extract")
    assert [(one["kind"], one["content"], one["derived_from"]) for one in found] == [
        ("decision", "We decided to use Redis.", [raw["id"]]),
        ("preference", "I prefer tabs.", [raw["id"]]),
        ("lesson", "pin the image", [raw["id"]]),
    ]
    assert len({one["correlation_id"] for one in found}) == 1
    assert cli.json("show", raw["id"])["content"] == raw["content"]


def test_a_statement_made_many_times_is_one_suggestion(m):
    say(m, *[("user", "Turns out the cache was stale"), ("user", "heartbeat ok")] * 20)
    (suggestion,) = m.extract_suggestions()
    assert len(suggestion.draft.derived_from) == 5


def test_an_assistant_teaches_lessons_but_has_no_say_in_preferences(m):
    say(m, ("assistant", "Always quote paths. Let's use a loop. The root cause was a stale cache."))
    assert [one.draft.kind for one in m.extract_suggestions()] == ["lesson"]


def test_a_named_speaker_stays_with_their_words(m):
    m.ingest([{"conversation": "c", "speaker": "Reviewer", "text": "I prefer tabs."}])
    assert m.extract_suggestions()[0].draft.content == "Reviewer: I prefer tabs."


@pytest.mark.parametrize("fate", ["pending", "edited", "dismissed", "expired", "erased"])
def test_nothing_is_suggested_twice(m, ctx, clock, fate):
    m.raw("Morning. I prefer tabs.")
    (suggestion,) = m.extract_suggestions()
    match fate:
        case "edited":
            m.suggestions.accept(suggestion.id, "Indent with tabs")
        case "dismissed":
            m.suggestions.dismiss(suggestion.id)
        case "expired":
            clock.advance(days=8)
        case "erased":
            erasure.forget(ctx, [m.suggestions.accept(suggestion.id).id])
    assert m.extract_suggestions() == []


def test_what_is_already_a_record_is_not_suggested(m):
    m.remember("i prefer tabs")
    m.raw("I prefer tabs.")
    assert m.extract_suggestions() == []


def test_it_leaves_the_sources_to_the_pipeline(m):
    m.raw("I prefer tabs.")
    m.extract_suggestions()
    assert [one.pending for one in m.process_status().backlogs[:2]] == [1, 1]


def test_it_can_be_narrowed(m):
    old = m.raw("I prefer tabs.", occurred_at="2020-01-01")
    m.raw("I prefer vim.")
    m.raw("I prefer zsh.")
    for options, text in [
        ({"limit": 1}, "I prefer zsh."),
        ({"since": "2026-01-01"}, "I prefer vim."),
        ({"raw_ids": old.short_id}, "I prefer tabs."),
    ]:
        assert [one.draft.content for one in m.extract_suggestions(**options)] == [text]
    with pytest.raises(UsageError, match="not raw"):
        m.extract_suggestions(m.note("I prefer tea.").id)


def test_significance_is_on_the_client(m):
    assert m.detect_significance("Use uv")
    assert m.detect_significance("thanks!").reason == "it is small talk"


def test_a_rule_that_was_only_learned_is_offered_and_accepting_confirms_it(m):
    said = "I prefer no trailing commas in JSON files."
    m.ingest([{"conversation": "a", "role": "user", "text": said}])
    [learned] = m.list("preference")
    [offered] = m.suggestions.extract()
    m.suggestions.accept(offered.id)
    assert [(one.id, one.verification) for one in m.list("preference")] == [
        (learned.id, "confirmed")
    ]
