from hypothesis import given
from hypothesis import strategies as st

from memstrata.domain.profiles import MOST_REPEATS, profiles_of
from memstrata.text.passages import CODE_SIZE, PROSE_SIZE, passages_in
from memstrata.text.sentences import sentences

PIECES = ["Word ", "end. ", "\n", "\n\n", "```\n", "x = f(y);\n", "长", "。", "e.g. ", "y" * 300]


@given(st.lists(st.sampled_from(PIECES), max_size=200).map("".join))
def test_passages_hold_all_of_a_text_once_and_are_small(text):
    passages = [text[start:end] for start, end, _ in passages_in(text)]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(len(passage.strip()) <= 2 * CODE_SIZE for passage in passages)


def test_a_pasted_log_is_set_apart_from_the_prose_around_it():
    prose = "The worker dies at night and I cannot tell why it does. " * 3
    log = "\n".join(f"2026-03-02T01:00:0{n} ERROR pool={n} exhausted" for n in range(8))
    text = f"{prose}\n{log}\n{prose}"
    cut = [(text[start:end], is_code) for start, end, is_code in passages_in(text)]
    assert cut == [(prose.strip(), False), (log, True), (prose.strip(), False)]


def test_prose_is_cut_between_sentences():
    text = "This sentence is about fifty characters in length. " * 30
    passages = [text[start:end] for start, end, _ in passages_in(text)]
    assert all(one.endswith("length.") and len(one) <= PROSE_SIZE for one in passages)


def test_a_sentence_does_not_end_at_a_short_form_a_version_or_inside_code():
    text = "Use a linter, e.g. ruff 0.5. Run `a. b` first! 好。再见"
    assert sentences(text) == ["Use a linter, e.g. ruff 0.5.", "Run `a. b` first!", "好。", "再见"]


def test_a_passage_is_indexed_with_its_memorys_key_and_tags_and_bounded_repeats(m):
    [profile] = profiles_of(m.remember("spam " * 20, key="menu", tags=["lunch"]))
    assert profile.terms.split() == ["spam"] * MOST_REPEATS + ["menu", "lunch"]
