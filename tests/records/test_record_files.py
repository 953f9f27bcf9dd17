import pytest
from hypothesis import given
from hypothesis import strategies as st

from memstrata.core.drafts import new_memory
from memstrata.core.formats import record_markdown
from memstrata.core.opening import open_context
from memstrata.domain.errors import ConflictError, UsageError
from memstrata.domain.memory import Draft
from memstrata.records import erasure, records
from memstrata.records.record_files import export_markdown, import_markdown

AWKWARD = [
    "## fact\nnot an entry",
    "# fact",
    "##fact",
    "```sh\n# a comment\n```",
    "an open\n```",
    "`````verbatim\nx\n`````",
    "<!-- id 1234, revision 9 -->",
    "<!-- never closed",
    "<script>\nopen",
    "title\n---",
    "- a list\n\n    ## deep\n> ```",
    "[link]: somewhere",
    "tab\there, spaces  \nand\r\nreturns\rand \x1b[31m escapes\u2028too",
    "\\## already escaped",
]


def contents(ctx):
    return sorted(record.content for record in records.list_records(ctx))


def test_importing_an_export_unchanged_changes_nothing(ctx, clock):
    for number, text in enumerate(AWKWARD):
        records.add(ctx, text, key=f"a: `key` {number} #")
    before, trail = records.list_records(ctx), list(ctx.store.audit.each())
    clock.advance(days=1)
    exported = export_markdown(ctx)
    trimmed = "\r\n".join(line.rstrip() for line in exported.split("\n"))
    for text in (exported, "\ufeff" + trimmed):
        assert len(import_markdown(ctx, text).unchanged) == len(AWKWARD)
    assert (records.list_records(ctx), list(ctx.store.audit.each())) == (before, trail)
    assert export_markdown(ctx) == exported


PIECES = [*AWKWARD[:-2], "\n", "\n\n", " ", "    ", "~~~", "-->", "<div>", "1. ", "> ", "=", '"']


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join).filter(str.strip), max_size=4))
def test_any_text_comes_back_from_the_markdown(texts):
    ctx = open_context()
    made = [new_memory(ctx, Draft(content=text.strip()), None) for text in texts]
    entries = record_markdown.read(record_markdown.write("global", made)).entries
    assert {one.id: one.text for one in entries} == {one.id: one.content for one in made}


def test_edited_entries_are_revised_new_ones_added_and_missing_ones_left(m, ctx, clock):
    edited = records.add(ctx, "port 8080", key="port")
    clock.advance(minutes=1)
    records.add(ctx, "left out")
    text = export_markdown(ctx).rpartition("## fact\n")[0]
    text = text.replace("8080", "9090").replace("## fact: port", "## Decision: web")
    text = text.replace("## Decision", "## lesson: port\nRun:\n```sh\n## two\n```\n## Decision")
    done = import_markdown(ctx, text)
    assert done.revised == [edited.id]
    now = m.show(edited.id)
    assert (now.kind, now.key, now.revision, now.source) == ("decision", "web", 2, "manual")
    assert m.show(done.added[0]).source == "import"
    assert contents(ctx) == ["Run:\n```sh\n## two\n```", "left out", "port 9090"]
    assert len(import_markdown(ctx, text).unchanged) == 2


def test_stale_entries_are_all_named_and_nothing_is_applied(ctx):
    _, *stale = (records.add(ctx, text) for text in ("fresh", "one", "two"))
    text = export_markdown(ctx).replace("fresh", "changed") + "\n## fact\nnew\n"
    for record in stale:
        records.edit(ctx, record.id, f"{record.content}!", revision=1)
    with pytest.raises(ConflictError) as raised:
        import_markdown(ctx, text)
    assert all(record.short_id in str(raised.value) for record in stale)
    assert contents(ctx) == ["fresh", "one!", "two!"]


def test_an_erased_record_never_returns_and_an_archived_one_stays_so(ctx):
    erased, archived = records.add(ctx, "gone"), records.add(ctx, "shelved")
    text = export_markdown(ctx)
    erasure.forget(ctx, erased.id)
    erasure.purge(ctx)
    records.archive(ctx, archived.id, revision=1)
    for variant in (text, text.replace("gone", "back")):
        assert len(import_markdown(ctx, variant).forgotten) == 1
        assert contents(ctx) == []


def test_an_erased_text_may_be_typed_anew_but_that_file_does_not_bring_it_back(ctx):
    erasure.forget(ctx, records.add(ctx, "gone").id)
    erasure.forget(ctx, import_markdown(ctx, "## fact\ngone").added)
    assert (import_markdown(ctx, "## fact\ngone").forgotten, contents(ctx)) == ([1], [])


@pytest.mark.parametrize(
    ("tail", "error", "message"),
    [
        ("## opinion\ntext", UsageError, r"line 18: unknown kind 'opinion'"),
        ("## fact\n", UsageError, "line 18: the text is empty"),
        ("## fact\n```\nopen\n## fact\nmore", UsageError, "line 19: .* never closed"),
        ("<!-- id 12ab, revision 1 -->\ntext", UsageError, "line 18: an id must stand"),
        ("## fact\n<!-- id 12ab -->\ntext", UsageError, "line 19: an id must stand"),
        ("## fact\n<!-- id {id}, revision 1 -->\ncopy", UsageError, "has the same id"),
        ("## fact: key\nother", ConflictError, "line 18: .* is taken"),
    ],
)
def test_a_faulty_entry_is_named_and_nothing_is_applied(ctx, tail, error, message):
    record = records.add(ctx, "kept", key="key")
    text = export_markdown(ctx) + "\n## fact\nnew\n" + tail.format(id=record.id)
    with pytest.raises(error, match=f"nothing was imported.*{message}"):
        import_markdown(ctx, text)
    assert contents(ctx) == ["kept"]


@pytest.mark.parametrize("heading", ["### Lesson", "# lesson", "##lesson", "  ## LESSON :"])
def test_a_heading_as_people_type_it_starts_an_entry(ctx, heading):
    records.add(ctx, "first")
    import_markdown(ctx, f"{export_markdown(ctx)}{heading}\nsecond")
    assert contents(ctx) == ["first", "second"]


def test_a_file_goes_to_the_scope_that_it_came_from(ctx, open_stack, tmp_path):
    records.add(ctx, "mine", scope="global")
    text = export_markdown(ctx, "global") + "## fact\nalso mine"
    with pytest.raises(UsageError, match="export of the global scope"):
        import_markdown(ctx, text, "project")
    import_markdown(ctx, text)
    assert len(records.list_records(ctx, scope="global")) == 2
    records.add(ctx, "ours")
    (tmp_path / "other").mkdir()
    with pytest.raises(ConflictError, match="not in this scope"):
        import_markdown(open_stack(workspace=tmp_path / "other")._ctx, export_markdown(ctx))


def test_another_machine_gets_the_records_with_their_trust(ctx, open_elsewhere):
    records.add(ctx, "sure")
    records.add(ctx, "a guess", author="model")
    there = open_elsewhere()._ctx
    for _ in range(2):
        import_markdown(there, export_markdown(ctx))
    found = [(one.content, one.trusted) for one in records.list_records(there)]
    assert found == [("sure", True), ("a guess", False)]


def test_a_models_import_cannot_overwrite_the_user(ctx):
    record = records.add(ctx, "mine")
    text = export_markdown(ctx).replace("mine", "theirs")
    assert import_markdown(ctx.acting_as("model"), text).suggested == [record.id]
    assert contents(ctx) == ["mine"]


def test_text_outside_any_entry_is_never_dropped_silently(ctx, caplog):
    with pytest.raises(UsageError, match="not an export"):
        import_markdown(ctx, "# Notes\n\n- a bullet\n")
    import_markdown(ctx, "# Notes\n\nstray\n\n## fact\nkept")
    assert "Line 3" in caplog.text


def test_an_edit_keeps_the_characters_that_the_export_escapes(m):
    record = m.records.add("Red is \x1b[31m, soft\u00adly, and \\u0041 is A.")
    m.records.import_markdown(m.records.export().replace("Red", "Crimson"))
    assert m.show(record.id).content == record.content.replace("Red", "Crimson")


def test_each_edit_of_a_file_arrives_here_and_on_another_machine(m, open_elsewhere):
    m.remember("Releases are cut on Sundays.", key="day")
    m.remember("Releases are cut on Thursdays.", key="day")
    m.remember("Staging is up on Thursdays.")
    other, text = open_elsewhere(), m.records.export()
    for day in ("Thursdays", "Mondays", "Fridays"):
        for stack in (m, other):
            stack.records.import_markdown(text.replace("Thursdays", day), file="rules.md")
            assert [one.content.split()[-1] for one in stack.records.list()] == [f"{day}."] * 2
    other.remember("Releases are cut daily.", key="day")
    for stack, file in ((other, "rules.md"), (m, "another.md")):
        with pytest.raises(ConflictError):
            stack.records.import_markdown(text, file=file)
