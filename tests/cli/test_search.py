import pytest

from memstrata.agents.tools import memory_recall


@pytest.fixture(autouse=True)
def stored(cli):
    cli("remember", "Deploys need the office VPN.", "--tag", "ops", "--date", "2026-01-05")
    cli("remember", "Deploy on Tuesdays.", "--kind", "decision", "--global")


def test_prints_a_line_for_each_hit_best_first(cli):
    first, second = cli("search", "deploy", "vpn").stdout.splitlines()
    assert "office VPN" in first
    assert "Tuesdays" in second


def test_json_is_memories_with_scores(cli):
    [hit] = cli.json("search", "-", input="vpn")
    assert hit["content"] == "Deploys need the office VPN."
    assert hit["score"] > 0


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        (["--kind", "decision"], ["decision"]),
        (["--global"], ["decision"]),
        (["--project"], ["fact"]),
        (["--tag", "ops"], ["fact"]),
        (["--since", "2026-01-05", "--until", "2026-01-05"], ["fact"]),
        (["--all-projects", "--min-strength", "1", "--kind", "fact", "--limit", "1"], ["fact"]),
    ],
)
def test_flags_filter(cli, flags, kinds):
    assert [hit["kind"] for hit in cli.json("search", "deploy", *flags)] == kinds


def test_explain_shows_shares_that_add_up_to_the_score(cli):
    text = cli("search", "vpn", "--explain").stdout
    assert "keywords 0." in text
    assert "matched: vpn" in text
    [hit] = cli.json("search", "vpn", "--explain")
    assert sum(hit["shares"].values()) == pytest.approx(hit["score"])
    reasons = dict(line.strip().split("  ")[::-1] for line in text.splitlines()[2:])
    assert any(reason.startswith("It has the query's words") for reason in reasons)
    assert sum(map(float, reasons.values())) == pytest.approx(hit["score"], abs=0.01)


def test_no_hit_is_not_an_error(cli):
    result = cli("search", '"')
    assert (result.stdout, result.stderr) == ("", "Nothing found.\n")
    assert cli.json("search", "giraffe") == []


def test_a_bad_date_is_a_usage_error(cli):
    assert "not a date" in cli("search", "vpn", "--since", "soon", code=2).stderr


def test_reindex_reports_its_counts(cli):
    assert cli.json("reindex")["indexed"] == 2
    assert "Indexed: 2." in cli("reindex").stdout


def test_text_that_looks_like_an_option_gets_a_hint_that_works(cli):
    for *command, text in (("remember", "- use tabs"), ("raw", "-x y"), ("search", "--no-cache")):
        assert "put -- before" in cli(*command, text, code=2).stderr
        cli(*command, "--", text)
    assert "put --" not in cli("status", "--bogus", code=2).stderr


def test_today_and_yesterday_bound_a_search(m, clock):
    old = m.remember("deploy one")
    clock.advance(days=1)
    new = m.remember("deploy two")
    assert [hit.memory.id for hit in m.search("deploy", since="Today", until="today")] == [new.id]
    yesterday = m.search("deploy", since="yesterday", until="yesterday")
    assert [hit.memory.id for hit in yesterday] == [old.id]


def test_a_model_may_leave_a_filter_empty(m, ctx):
    m.remember("deploy one")
    assert "deploy one" in memory_recall(ctx, "deploy", kind="", since="", until="")
