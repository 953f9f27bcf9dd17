import asyncio
import json
import math
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

from memstrata import UsageError
from memstrata.integrations.langgraph import MemstrataStore

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def store(m):
    return MemstrataStore(m, users=("memories", "{user}"))


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


@pytest.mark.embedder
def test_an_agent_saves_in_one_run_and_finds_by_meaning_in_another(m, store):
    @tool
    def save(key: str, text: str, runtime: ToolRuntime) -> str:
        """Keep something."""
        runtime.store.put(("memories", "ana"), key, {"text": text})
        return "saved"

    @tool
    def look_up(query: str, runtime: ToolRuntime) -> str:
        """Find something."""
        return runtime.store.search(("memories", "ana"), query=query, limit=1)[0].value["text"]

    def run(prompt, *calls):
        made = [{"id": str(n), "name": name, "args": args} for n, (name, args) in enumerate(calls)]
        model = Scripted(messages=iter([AIMessage("", tool_calls=made), AIMessage("Done.")]))
        agent = create_agent(model, [save, look_up], store=store)
        return agent.invoke({"messages": [("user", prompt)]})["messages"]

    facts = {"job": "I am a plumber", "food": "I love pizza", "pet": "I have a beagle"}
    run("Remember these", *(("save", {"key": key, "text": text}) for key, text in facts.items()))
    messages = run("I am hungry", ("look_up", {"query": "something for dinner"}))

    assert messages[-2].content == "I love pizza"
    assert "beagle" in str(m.user("ana").context("What dog do I have?"))
    ids = m.user("ben").add(messages)
    assert [m.user("ben").show(one).content for one in ids] == ["I am hungry", "Done."]


def test_a_value_comes_back_exactly_and_only_the_searched_text_is_redacted(m, store):
    value = {
        "z": f"  <private>x</private> {TOKEN} \0 Ünï 🙂\r\n",
        "a": [1, 1.0, True, None, 2**70, {}, [], ""],
    }
    for key, one in (("full", value), ("empty", {}), (" ", {"n": None})):
        store.put(("a b", "%"), key, one)
        assert json.dumps(store.get(("a b", "%"), key).value) == json.dumps(one)
    assert store.get(("a  b", "%"), "full") is None
    assert TOKEN not in "".join(memory.content for memory in m.list())


def test_items_survive_an_export(m, store, open_elsewhere, tmp_path):
    store.put(("docs",), "k", {"text": f"see {TOKEN}"})
    m.export(tmp_path / "all.json")
    (other := open_elsewhere()).import_file(tmp_path / "all.json")
    assert MemstrataStore(other).search(("docs",)) == store.search(("docs",)) != []


@pytest.mark.parametrize("value", [{"n": math.nan}, {"day": date(2026, 1, 1)}, {"x": "y" * 2**21}])
def test_a_batch_with_a_value_that_cannot_be_kept_writes_nothing(store, value):
    with pytest.raises(UsageError):
        store.batch([PutOp(("a",), "fine", {"n": 1}), PutOp(("a",), "bad", value)])
    assert store.search(()) == []
    with pytest.raises(InvalidNamespaceError):
        store.batch([GetOp(("a.b",), "k")])


def test_a_filter_may_name_a_path_and_skips_values_of_another_type(store):
    for key, value in {"path": {"a": {"b": 2}}, "field": {"a.b": 2}, "text": {"a.b": "2"}}.items():
        store.put(("n",), key, value)
    found = store.search(("n",), filter={"a.b": {"$gt": 1}})
    assert [item.key for item in found] == ["path", "field"]


def test_an_update_keeps_the_time_of_creation(store, clock):
    store.put(("a",), "k", {"n": 1})
    first = store.get(("a",), "k")
    clock.advance(hours=1)
    asyncio.run(store.aput(("a",), "k", {"n": 2}))
    second = asyncio.run(store.aget(("a",), "k"))
    assert (second.value, second.created_at) == ({"n": 2}, first.created_at)
    assert second.updated_at == clock.now


@pytest.mark.parametrize("meaning", [False, pytest.param(True, marks=pytest.mark.embedder)])
def test_only_the_indexed_fields_are_searched(store, meaning):
    store.put(("a",), "none", {"text": "violin"}, index=False)
    store.put(("a",), "other", {"title": "tractor", "text": "violin"}, index=["title"])
    store.put(("a",), "all", {"title": "violin"})
    found = store.search(("a",), query="violin")
    assert [item.key for item in found] == ["all", "other", "none"]
    assert found[0].score > found[1].score + 0.3
    assert found[2].score is None
    assert [item.key for item in store.search(("a",), query="violin", offset=1, limit=1)] == [
        "other"
    ]


def test_a_users_items_are_exported_and_erased_with_them(m, store, open_stack):
    for name in ("ana", "ben"):
        store.put(("memories", name, "diet"), "k", {"text": f"{name} is vegan"}, index=False)
    assert m.users() == ["ana", "ben"]
    assert "ana is vegan" in json.dumps(m.user("ana").export())

    m.user("ana").erase()
    assert store.list_namespaces() == [("memories", "ben", "diet")]
    MemstrataStore(open_stack(owner="someone else")).put(("theirs",), "k", {})
    assert store.search(("theirs",)) == []


labels = st.sampled_from(["memories", "a", "ab"])
namespaces = st.lists(labels, min_size=1, max_size=3).map(tuple)
patterns = st.none() | st.lists(labels | st.just("*"), min_size=1, max_size=2).map(tuple)
numbers = st.integers(0, 2)
values = st.fixed_dictionaries(
    {"n": numbers, "in": st.fixed_dictionaries({"l": st.lists(numbers, max_size=1)})}
)
comparisons = st.dictionaries(
    st.sampled_from(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]), numbers, min_size=1, max_size=2
)
filters = st.none() | values | st.fixed_dictionaries({"n": numbers | comparisons})


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    puts=st.lists(
        st.tuples(namespaces, st.sampled_from("kl"), st.none() | values), min_size=4, max_size=12
    ),
    prefix=st.lists(labels, max_size=2).map(tuple),
    wanted=filters,
    listing=st.fixed_dictionaries(
        {
            "prefix": patterns,
            "suffix": patterns,
            "max_depth": st.none() | st.integers(1, 3),
            "offset": st.integers(0, 1),
        }
    ),
)
def test_it_answers_as_langgraphs_own_store_does(store, puts, prefix, wanted, listing):
    store.batch(PutOp(item.namespace, item.key, None) for item in store.search((), limit=99))
    reference = InMemoryStore()
    for put in puts:
        store.batch([PutOp(*put)])
    for place, value in {put[:2]: put[2] for put in puts}.items():
        if value:
            reference.put(*place, value)

    def answers(one):
        found = one.search(prefix, filter=wanted, limit=99)
        listed = one.list_namespaces(**listing)
        got = [item and item.value for item in one.batch(GetOp(*put[:2]) for put in puts)]
        return {(item.namespace, item.key): item.value for item in found}, listed, got

    assert answers(store) == answers(reference)
