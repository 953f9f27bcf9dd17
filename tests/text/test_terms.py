import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memstrata.text.terms import query_terms, text_terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("deploying", "Deployed"),
        ("bought", "buying"),
        ("Café", "cafe"),
        ("Cafe\u0301", "café"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("won’t", "won't"),
        ("Ana's", "ana"),
        ("get_user_id", "getUserId"),
        ("ＡＰＩ", "api"),
        ("v3.11", "3.11"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert text_terms(one) == text_terms(other) != []


@pytest.mark.parametrize(
    ("one", "other"), [("C++", "C"), ("C#", "C++"), ("3.11", "3.1"), ("won't", "won"), ("が", "か")]
)
def test_different_words_share_no_term(one, other):
    assert set(text_terms(one)).isdisjoint(text_terms(other))


def test_an_identifier_gives_its_parts_and_the_whole():
    assert text_terms("ERR_CONN_RESET") == ["err", "conn", "reset", "errconnreset"]
    assert text_terms("HTTPServer") == ["http", "server", "httpserver"]


def test_vowel_signs_do_not_split_a_word():
    assert text_terms("हिन्दी") == ["हिन्दी"]


def test_stop_words_are_looked_up_only_when_there_is_nothing_else():
    assert query_terms("What is the port?") == ["port"]
    assert query_terms("The Who") == ["the", "who"]


@given(st.text() | st.text("ab_.-'+#\"* 9é周"))
def test_terms_hold_nothing_that_a_database_reads_as_syntax(text):
    terms = text_terms(text)
    assert all(re.fullmatch(r"(?:[a-z0-9+#.]|[^\x00-\x7f\s])+", term) for term in terms)
    assert set(query_terms(text)) <= set(terms)
