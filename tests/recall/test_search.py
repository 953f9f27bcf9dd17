"""What search finds and what it leaves out. The order of hits is in test_search_ranking.py."""

import subprocess
import sys
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memstrata import LimitError, UsageError
from memstrata.recall import gathering
from memstrata.records import forgetting

TEXTS = [
    "We do a blue-green deploy on Fridays.",
    "The engine is written in C++.",
    "The tools are written in C.",
    "The linter won't run offline.",
    "Coverage must stay at 100%.",
    "周五备份数据库",
    "会議は月曜日です",
    "데이터베이스를 백업합니다",
    "Use uv, not pip.",
    "Meet at the café in Zürich.",
    "get_user_id returns None for guests.",
    "Get the id of a user from the session.",
    "ERR_CONN_RESET means that the proxy dropped us.",
    "Settings are read in src/app/config.py at start.",
    "Ship it 🚀",
]


def found(m, query, **options):
    return [hit.memory.content for hit in m.search(query, track_access=False, **options)]


@pytest.fixture(params=["keywords", pytest.param("vectors", marks=pytest.mark.embedder)])
def either_way():
    """Runs a test without the embedder, and with it."""


def test_stored_terms_are_found_however_they_are_written(m, either_way):
    for text in TEXTS:
        m.remember(text)
    for query, start in {
        "blue-green AND deploy": "We do",
        "deploying": "We do",
        "C++": "The engine",
        "won't": "The linter",
        "100%": "Coverage",
        "备份": "周五",
        "库": "周五",
        "月曜日": "会議",
        "데이터베이스": "데이터",
        "uv": "Use uv",
        "cafe zurich": "Meet",
        "get_user_id": "get_user_id",
        "getUserId": "get_user_id",
        "err_conn_reset": "ERR_CONN",
        "config.py": "Settings",
        "src/app/config.py": "Settings",
        "🚀": "Ship",
    }.items():
        assert found(m, query)[0].startswith(start), query


def test_nothing_relevant_gives_nothing(m, either_way):
    for text in TEXTS:
        m.remember(text)
    for query in ("chocolate cake recipe", "Who won the World Cup?", "giraffe", '"', "*", "()"):
        assert found(m, query) == [], query


@pytest.mark.embedder
def test_one_stray_word_in_common_is_not_relevance(m):
    m.remember("Squash commits before merging; it is our best defence against noisy history.")
    assert found(m, "best hiking trails near mountain lakes in Norway") == []


@pytest.mark.embedder
def test_other_words_for_the_same_thing_are_found(m):
    for text in (*TEXTS, "My car broke down on the motorway."):
        m.remember(text)
    assert found(m, "vehicle trouble")[0].startswith("My car")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(query=st.text("ab\"'*^:(){}+-.%_\\ 备", min_size=1).map(lambda text: f"NEAR({text} OR a:"))
def test_search_syntax_in_a_query_is_only_text(m, query):
    m.remember("near a b 备")
    assert found(m, query) == ["near a b 备"]


def test_an_empty_stack_gives_nothing_and_is_not_created(m, ctx, either_way):
    assert m.search("anything") == []
    assert not ctx.store.db.exists()


def test_keys_tags_and_details_are_searched(m):
    m.remember("9090", key="api.port", tags=["staging"])
    m.episode("Upgrade", "It failed", lessons=["Snapshot beforehand"])
    assert found(m, "port") == found(m, "staging") == ["9090"]
    assert found(m, "snapshot") == ["Upgrade"]


def test_only_the_current_text_of_active_memories_is_found(m, ctx, either_way):
    m.remember("The mascot is a walrus.", key="topic")
    assert found(m, "walrus")
    current = m.remember("Invoices go out monthly.", key="topic")
    assert found(m, "walrus") == []
    assert found(m, "invoices")
    forgetting.forget(ctx, current.id)
    assert found(m, "invoices") == []


def test_filters_narrow_by_kind_tag_and_date(m, either_way):
    m.remember("Cache with Redis.", "decision", tags=["Infra"], occurred_at="2026-01-10T18:00:00Z")
    m.note("Cache hits are low.", occurred_at="2026-02-27")
    assert found(m, "cache", kinds="decision") == ["Cache with Redis."]
    assert found(m, "cache", tags=["infra"]) == ["Cache with Redis."]
    assert found(m, "cache", until="2026-01-10") == ["Cache with Redis."]
    assert found(m, "cache", since="7d") == ["Cache hits are low."]
    assert len(found(m, "cache", limit=1)) == 1


def test_scope_and_owner_bound_what_is_seen(m, open_stack, tmp_path, either_way):
    (tmp_path / "other").mkdir()
    m.remember("Tabs here.")
    m.remember("Tabs everywhere.", scope="global")
    open_stack(workspace=tmp_path / "other").remember("Tabs there.")
    colleague = open_stack(owner="bo")
    colleague.remember("Tabs, privately.", scope="global")
    colleague.ingest([{"conversation": "c", "text": "Tabs, in a chat."}])
    assert set(found(m, "tabs")) == {"Tabs here.", "Tabs everywhere."}
    assert found(m, "tabs", scope="project") == ["Tabs here."]
    assert found(m, "tabs", scope="global") == ["Tabs everywhere."]
    assert len(found(m, "tabs", scope="everywhere")) == 3


def test_weak_memories_are_found_and_dormant_ones_only_on_request(m, clock):
    m.note("The printer jams.")
    clock.advance(days=100)
    [hit] = m.search("printer", track_access=False)
    assert 0.2 < hit.memory.strength < 0.5
    assert found(m, "printer", min_strength=0.5) == []
    clock.advance(days=100)
    assert found(m, "printer") == []
    assert found(m, "printer", min_strength=0) == ["The printer jams."]


def test_many_dormant_matches_do_not_hide_a_strong_one(m, clock):
    m.remember("The printer is on floor two.")
    for number in range(80):
        m.note(f"The printer jammed, ticket {number}.")
    clock.advance(days=300)
    assert found(m, "printer") == ["The printer is on floor two."]


def test_identical_messages_are_one_hit_and_hide_no_other(m, either_way):
    texts = ["Never mix pnpm with yarn", *["We use pnpm", "heartbeat ok"] * 100]
    m.ingest([{"id": str(n), "conversation": "c", "text": text} for n, text in enumerate(texts)])
    assert sorted(found(m, "pnpm")) == ["Never mix pnpm with yarn", "We use pnpm"]


def test_one_statement_in_several_spellings_and_the_rule_learned_from_it_are_one_hit(m, either_way):
    said = ["We build with Bazel.", "we build with bazel", "We build with Bazel!"]
    m.ingest(
        {"conversation": text, "role": "user", "text": text, "time": f"2026-01-0{day}"}
        for day, text in enumerate(said, 1)
    )
    assert len(m.list()) > len(said)
    assert len(found(m, "how do we build?")) == 1


def test_an_old_match_is_found_behind_many_with_common_words(m):
    texts = ["build cache quota", "build cache"]
    texts += [f"{word} {number}" for number in range(70) for word in ("build", "cache")]
    texts += [f"quota {number}" for number in range(15)]
    m.ingest([{"conversation": text, "text": text} for text in texts])
    assert found(m, "build cache quota")[0] == "build cache quota"
    assert found(m, "build cache")[:2] == ["build cache", "build cache quota"]


@pytest.mark.embedder
def test_a_narrow_filter_finds_its_match_behind_many_closer_vectors(m):
    m.remember("My car broke down.", tags=["car"])
    m.ingest([{"text": f"Vehicle trouble report {number}"} for number in range(200)])
    assert found(m, "vehicle trouble", tags="car") == ["My car broke down."]


@pytest.mark.parametrize("order", [range(60), range(59, -1, -1), sorted(range(60), key=str)])
def test_a_period_is_searched_whole_in_whatever_order_it_was_written(m, either_way, order):
    days = [(date(2025, 1, 1) + timedelta(days=number)).isoformat() for number in order]
    m.ingest([{"conversation": day, "time": day, "text": f"Backup ran, {day}"} for day in days])
    assert sorted(found(m, "backup", since="2025-01-09", until="2025-01-12")) == [
        f"Backup ran, 2025-01-{day:02}" for day in (9, 10, 11, 12)
    ]
    assert found(m, "backup", until="2024-12-31") == []


def test_a_large_limit_gives_every_match(m):
    m.ingest([{"text": f"Ticket {number} is closed"} for number in range(1200)])
    assert len(found(m, "ticket", limit=2**31 - 1)) == 1200


def test_a_large_limit_is_filled_from_behind_what_a_filter_leaves_out(m, monkeypatch):
    monkeypatch.setattr(gathering, "_MOST_SEEDS", 20)
    for name in ("older", "newer"):
        m.ingest([{"conversation": name, "text": f"Ticket {name} {n}"} for n in range(60)])
    assert len(found(m, "ticket", limit=40, conversation="older")) == 40


def test_a_hit_counts_as_access_unless_told_not_to(m):
    memory = m.remember("Deploys need the VPN.")
    m.search("vpn", track_access=False)
    [hit] = m.search("vpn")
    assert hit.memory.access_count == m.show(memory.id).access_count == 1
    assert hit.to_dict() == hit.memory.to_dict() | {
        "score": hit.score,
        "passage": "Deploys need the VPN.",
        "probability": hit.probability,
    }


def test_a_hit_carries_its_evidence(m):
    m.remember("Deploys need the VPN.")
    m.remember("Deploys are slow.")
    hit = m.search("deploy vpn token")[0]
    assert hit.evidence.matched == ("vpn", "deploy")
    assert hit.evidence.similarity is None
    assert hit.evidence.corrected_by is None
    assert sum(hit.shares.values()) == pytest.approx(hit.score)


def test_the_longest_query_and_memory_are_searched_to_their_ends(m):
    m.remember(" ".join(f"w{number}" for number in range(120_000)) + " marmalade")
    assert m.search("marmalade")[0].passage.endswith("w119999 marmalade")
    m.remember("Kumquat jam is in the pantry.")
    query = " ".join(f"q{n}" for n in range(9000)) + " kumquat"
    assert "Kumquat jam is in the pantry." in found(m, query)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"query": "  "}, UsageError, "empty"),
        ({"query": None}, UsageError, "must be text"),
        ({"query": "a\0"}, UsageError, "NUL"),
        ({"query": "x" * 70_000}, LimitError, "64 KiB"),
        ({"limit": 0}, UsageError, "limit"),
        ({"kinds": "rumour"}, UsageError, "unknown kind"),
        ({"scope": "world"}, UsageError, "unknown scope"),
        ({"since": "soon"}, UsageError, "not a date"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, UsageError, "after"),
        ({"min_strength": 2}, UsageError, "from 0 to 1"),
    ],
)
def test_bad_input_is_refused_by_name(m, options, error, message):
    with pytest.raises(error, match=message):
        m.search(**{"query": "x"} | options)


@pytest.mark.embedder
@pytest.mark.parametrize(
    ("semantic", "unwanted"),
    [
        (False, "onnxruntime"),
        (True, "huggingface_hub"),
    ],
)
def test_search_imports_only_what_it_needs(m, semantic, unwanted):
    m.remember("Deploys need the VPN.")
    m.reindex()
    code = (
        "import sys; from memstrata import Memstrata;"
        f"assert Memstrata().search('vpn', semantic={semantic}); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert set(loaded.decode().split()).isdisjoint(unwanted.split())
