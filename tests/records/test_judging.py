import re

import pytest

from tests.support.model_server import Say


def verdicts(**by_word):
    """Gives a verdict on each numbered line that holds all the words of a name."""

    def answer(seen):
        lines = re.findall(r"^(\d+)\. (.*)", seen.text, re.MULTILINE)
        return {
            "items": [
                {"number": number, "verdict": verdict, "reason": "Because"}
                for number, line in lines
                for words, verdict in by_word.items()
                if all(word in line for word in words.split("_"))
            ]
        }

    return answer


@pytest.fixture
def server(ctx, model_server):
    model_server.bind(ctx)
    return model_server


def test_the_model_has_the_last_word_on_contradictions(m, server):
    for text in ("Indent with tabs", "Spaces only", "The cache is safe", "The cache is not safe"):
        m.belief_add(text)
    assert server.requests == []
    server.script(verdicts(tabs_Spaces="Contradict", cache_not="compatible"))
    ((first, second, reason),) = m.belief_contradictions()
    assert (first.content, second.content, reason) == ("Indent with tabs", "Spaces only", "Because")
    assert len(m.belief_list()) == 4


def test_many_beliefs_are_judged_against_their_neighbours_only(m, server):
    for number in range(30):
        m.belief_add(f"Service{number} belongs to group{number % 10}")
    m.belief_add("Releases happen on Fridays")
    m.belief_add("Releases happen on Mondays")
    server.otherwise = verdicts(Fridays_Mondays="contradict")
    assert len(m.belief_contradictions()) == 1
    assert sum(seen.text.count('" and "') for seen in server.requests) <= 32 * 31 // 4


def test_the_model_says_what_an_episode_means_for_each_belief(m, cli, server):
    for text in ("Staging is needless", "Rollbacks are quick", "Tea is good"):
        m.belief_add(text)
    episode = m.episode("Ship straight to production", "failure")
    server.script(verdicts(Staging="challenges", Rollbacks="supports", Tea="unrelated"))
    found = cli.json("belief", "revise", episode.id)
    assert {one["content"]: one["stance"] for one in found} == {
        "Staging is needless": "challenges",
        "Rollbacks are quick": "supports",
    }


def test_pairs_that_the_model_passed_over_are_counted_and_judged_by_their_words(m, cli, server):
    for text in ("The cache is safe", "The cache is not safe", "Tea is good"):
        m.belief_add(text)
    server.script(verdicts(not_Tea="compatible"))
    done = cli("belief", "contradictions")
    assert "no verdict in 2 of 3" in done.stderr
    assert "negation" in done.stdout


def test_long_statements_are_cut_to_fit(m, ctx, model_server):
    model_server.bind(ctx, context=1024)
    m.belief_add("数据库" * 3000)
    m.belief_add("backups " * 3000)
    episode = m.episode("restore " * 3000, "failure")
    assert m.belief_contradictions() == m.belief_revise(episode.id) == []
    assert len(model_server.requests) >= 2


@pytest.mark.parametrize(
    "reply",
    ["", Say(status=500), {"items": [{"number": 7, "verdict": "contradict"}]}, verdicts(safe="hm")],
)
def test_a_failed_judgement_is_an_error_and_not_an_all_clear(m, cli, server, reply):
    m.belief_add("The cache is safe")
    m.belief_add("The cache is not safe")
    server.script(reply)
    assert "model clear" in cli("belief", "contradictions", code=1).stderr
