import threading

import pytest

from memstrata.agents.chat.conversation import Conversation
from memstrata.domain.budget import tokens
from memstrata.domain.errors import LimitError, ModelError
from memstrata.records import erasure, records
from tests.support.model_server import Say


class Talk:
    def __init__(self, ctx, **options):
        self.conversation = Conversation(ctx, **options)

    def __call__(self, text):
        self.heard = ""
        self.conversation.turn(text, self, threading.Event())
        return self.heard

    def stream(self, piece):
        self.heard += piece

    def end_line(self):
        pass


@pytest.fixture
def server(model_server):
    model_server.otherwise = "Fine."
    return model_server


@pytest.fixture
def talk(ctx, server):
    server.bind(ctx)
    return Talk(ctx)


def search(**arguments):
    return Say(calls=[("memory_search", arguments)])


def systems(seen):
    return [text for role, text in seen.messages if role == "system"]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_the_model_searches_and_gets_records_project_first(ctx, server, provider):
    server.bind(ctx, provider)
    records.add(ctx, "Deploys are announced in chat.", scope="global")
    records.add(ctx, "Deploys take an hour.", author="model")
    records.add(ctx, "Deploys need the VPN.")
    server.script(search(query="deploys"), "Use the VPN.")
    assert Talk(ctx)("What should I know?") == "Use the VPN."
    result = server.requests[1].messages[-1][1]
    assert result.index("VPN") < result.index("an hour") < result.index("announced")
    assert "low-trust" in result


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (("memory_search", {"query": "a", "ids": ["b"]}), "never both"),
        (("memory_search", {"query": "a", "scope": "everywhere"}), "scope"),
        (("memory_search", {"ids": ["ffff"]}), "no memory has the id"),
        (("memory_search", {"ctx": 1}), "ctx"),
        (("memory_add", {"content": "x"}), "no such tool"),
    ],
)
def test_a_bad_call_is_explained_to_the_model(talk, server, call, complaint):
    server.script(Say(calls=[call]))
    assert talk("Go on.") == "Fine."
    assert complaint in server.requests[1].messages[-1][1]


def test_a_model_that_never_stops_searching_is_stopped(talk, server):
    server.otherwise = search(query="more")
    with pytest.raises(ModelError, match="still searching"):
        talk("Go on.")


def test_a_new_match_arrives_once_as_a_system_message(m, talk, server):
    m.raw("The kestrel cluster is reached through the bastion host.")
    talk("Hello there.")
    talk("How do I reach the kestrel cluster?")
    talk("Tell me again how to reach the kestrel cluster.")
    assert [role for role, _ in server.requests[1].messages[-2:]] == ["system", "user"]
    assert [seen.text.count("bastion") for seen in server.requests] == [0, 1, 1]


def test_with_additions_off_only_the_block_is_sent(configure, open_stack, server):
    configure("[memory.injection]\nadditions = false\n")
    m = open_stack()
    server.bind(m._ctx)
    m.raw("The kestrel cluster is reached through the bastion host.")
    talk = Talk(m._ctx)
    talk("Hello there.")
    m.remember("Use uv.")
    talk("How do I reach the kestrel cluster?")
    (block,) = systems(server.requests[1])
    assert "Use uv." in block
    assert "bastion" not in block


def test_what_is_forgotten_is_in_no_later_request(m, ctx, talk, server):
    record = m.remember("The vault code word is plumcanary.")
    capture = m.raw("The kestrel cluster is reached through plumcanary.")
    server.script(search(query="vault"))
    talk("How do I reach the kestrel cluster?")
    assert server.requests[-1].text.count("plumcanary") == 3
    erasure.forget(ctx, [record.id, capture.id])
    talk("And now?")
    assert "plumcanary" not in server.requests[-1].text


def test_a_secret_that_the_user_types_is_not_sent(talk, server):
    talk("Why does export API_TOKEN=q8Zr41mPx7Lw03nVb5Ty fail?")
    assert "q8Zr41" not in server.requests[0].text


def test_every_request_fits_a_small_context(m, ctx, server):
    server.bind(ctx, context=2048)
    for number in range(30):
        m.remember(f"Rule {number} about deploys: " + "take care " * 30)
    talk = Talk(ctx)
    for number in range(12):
        server.script(search(query="deploys"))
        talk(f"Question {number}: " + "please " * 40)
    assert max(tokens(seen.text) for seen in server.requests) < 2048 * 0.6
    assert "Question 11" in server.requests[-1].text
    assert "Question 0" not in server.requests[-1].text
    assert "The rest does not fit" in server.requests[-1].text
    with pytest.raises(LimitError, match="does not fit"):
        talk("word " * 3000)


def test_a_failed_turn_loses_no_match(m, talk, server):
    m.raw("The kestrel cluster is reached through the bastion host.")
    server.script("Hi.", Say(status=500), "")
    talk("Hello there.")
    for complaint in ("500", "empty"):
        with pytest.raises(ModelError, match=complaint):
            talk("How do I reach the kestrel cluster?")
    talk("How do I reach the kestrel cluster?")
    assert server.requests[-1].text.count("bastion") == 1


def test_a_conversation_is_kept_only_on_request(m, ctx, talk):
    talk("The mascot is a heron.")
    assert m.raw_list() == []
    Talk(ctx, capture=True)("The mascot is a heron.")
    assert {(one.author, one.content) for one in m.raw_list()} == {
        ("user", "The mascot is a heron."),
        ("model", "Fine."),
    }
