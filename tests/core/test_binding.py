import sys

import pytest

from memstrata import InferenceRequiredError, ModelError, UsageError
from memstrata.core.binding import bound_model
from memstrata.llm.dialogue import Message
from tests.support.model_server import ModelServer, Say

HELLO = [Message("user", "Hello")]
PROVIDERS = ["openai", "anthropic"]


def test_a_model_is_set_shown_and_cleared(cli, model_server):
    assert cli.json("model", "show") is None
    cli("model", "set", "Ollama", "small", "--base-url", model_server.url, "--context", 8192)
    shown = cli.json("model", "show")
    assert (shown["provider"], shown["name"], shown["context"]) == ("ollama", "small", 8192)
    assert "Unbound small" in cli("model", "clear").stdout
    assert "No language model" in cli("model", "show").stdout
    assert model_server.requests == []


def test_a_named_stack_inherits_the_model_until_it_has_its_own_say(open_stack, model_server):
    model_server.bind(open_stack()._ctx, key_env="FIRST_KEY")
    work = open_stack("work")
    assert work.model_show().name == "scripted"
    assert work.model_set("openai", "other", base_url=model_server.url).key_env is None
    assert work.model_show().key_env is None
    work.model_clear()
    assert work.model_show() is None
    assert open_stack().model_show().name == "scripted"


def test_an_open_stack_notices_that_the_model_was_cleared(ctx, cli, model_server):
    model_server.bind(ctx)
    cli("model", "clear")
    assert bound_model(ctx) is None


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_providers_key_is_never_sent_elsewhere(ctx, model_server, monkeypatch, provider):
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"{provider.upper()}_{name}", "plumsecret")
    headers = "Authorization: plumsecret\nx-api-key: plumsecret"
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", headers)
    model_server.bind(ctx, provider)
    bound_model(ctx).chat(HELLO)
    assert "plumsecret" not in str(model_server.requests[0].headers)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_providers_key_goes_to_its_own_address(m, ctx, model_server, monkeypatch, provider):
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", model_server.url)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "plumsecret")
    assert model_server.url.startswith(m.model_set(provider, "scripted").base_url)
    bound_model(ctx).chat(HELLO)
    assert model_server.requests[0].headers["authorization"] == "Bearer plumsecret"


def test_a_named_key_is_sent_but_never_stored_or_shown(ctx, cli, home, model_server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "plumsecret\n")
    model_server.bind(ctx, key_env="MY_KEY")
    model_server.script(Say("Incorrect key: plumsecret", status=401))
    with pytest.raises(ModelError, match="check the key in MY_KEY") as raised:
        bound_model(ctx).chat(HELLO)
    assert model_server.requests[0].headers["authorization"] == "Bearer plumsecret"
    seen = str(raised.value) + cli("model", "show").output + (home / "config.toml").read_text()
    assert "plumsecret" not in seen

    with ModelServer() as other:
        other.bind(ctx)
        bound_model(ctx).chat(HELLO)
    assert "plumsecret" not in str(other.requests[0].headers)


def test_a_missing_key_is_named(ctx, model_server):
    assert model_server.bind(ctx, key_env="UNSET_KEY").problem == "UNSET_KEY is not set"
    with pytest.raises(InferenceRequiredError, match="set UNSET_KEY"):
        bound_model(ctx)


def test_a_missing_sdk_names_the_extra(ctx, model_server, monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    model_server.bind(ctx, "anthropic")
    with pytest.raises(InferenceRequiredError, match="`llm` extra"):
        bound_model(ctx)


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/{}"])
def test_the_address_may_be_typed_with_more_or_less_of_its_path(
    m, ctx, model_server, provider, path
):
    route = "messages" if provider == "anthropic" else "chat/completions"
    m.model_set(provider, "x", base_url=model_server.url.removesuffix("/v1") + path.format(route))
    bound_model(ctx).chat(HELLO)
    assert model_server.requests[0].path == f"/v1/{route}"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["nosuch", "x"], "unknown provider"),
        (["", "x"], "provider is empty"),
        (["openai", " "], "name is empty"),
        (["openai", "x", "--key-env", "sk-plumsecret"], "keys are never stored"),
        (["openai", "x", "--base-url", "http://me:plumsecret@127.0.0.1/v1"], "no password"),
        (["openai", "x", "--base-url", "http://127.0.0.1/v1?key=plumsecret"], "no password"),
        (["openai", "x", "--base-url", "127.0.0.1:8000"], "must look like"),
        (["openai", "x", "--base-url", "http://127.0.0.1:port"], "must look like"),
        (["openai", "x", "--context", "10"], "from 1024"),
        (["openai", "x", "--timeout", "nan"], "timeout"),
        (["openai", "x", "--as", "model"], "a model cannot"),
    ],
)
def test_bad_settings_are_refused_and_not_saved(cli, home, args, message):
    said = cli("model", "set", *args, code=2).stderr
    assert message in said
    assert "plumsecret" not in said
    assert not (home / "config.toml").exists()


def test_a_function_is_bound_for_one_instance_only(m, ctx, open_stack):
    assert m.model_set(str.upper).provider == "python"
    reply = bound_model(ctx).chat(HELLO)
    assert (reply.text, reply.usage.estimated) == ("USER: HELLO", True)
    assert open_stack().model_show() is None
    m.model_clear()
    assert bound_model(ctx) is None


@pytest.mark.parametrize(
    ("function", "message"), [(int, "raised ValueError"), (len, "must return text")]
)
def test_a_failing_function_is_a_model_error(m, ctx, function, message):
    m.model_set(function)
    with pytest.raises(ModelError, match=message):
        bound_model(ctx).chat(HELLO)


def test_a_function_takes_no_address(m, model_server):
    with pytest.raises(UsageError, match="base_url is for an endpoint"):
        m.model_set(str.upper, base_url=model_server.url)


@pytest.mark.parametrize("own", ["provider = 'ollama'", "base_url = 'http://lab.example/v1'"])
def test_a_stack_with_its_own_address_inherits_no_key(configure, open_stack, own):
    configure(
        "[model]\nprovider = 'openai'\nname = 'x'\nbase_url = 'http://a.example'\nkey_env = 'A'\n"
        f"[stacks.lab.model]\n{own}\n[stacks.same.model]\nname = 'y'"
    )
    shown = open_stack("lab").model_show()
    assert shown.key_env is None
    assert "a.example" not in shown.base_url
    assert open_stack("same").model_show().key_env == "A"


def test_a_stacks_own_key_does_not_follow_the_default_elsewhere(configure, open_stack):
    configure("[model]\nprovider = 'openai'\nname = 'x'\n[stacks.lab.model]\nkey_env = 'LAB_KEY'")
    open_stack().model_set("openai", "y", base_url="http://other.example")
    assert open_stack("lab").model_show().base_url == "https://api.openai.com/v1"


def test_the_environment_cannot_move_a_named_key(m, ctx, configure, model_server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "plumsecret")
    m.model_set("openai", "x", key_env="MY_KEY")
    monkeypatch.setenv("OPENAI_BASE_URL", model_server.url)
    assert m.model_show().base_url == "https://api.openai.com/v1"
    configure("[model]\nprovider = 'openai'\nname = 'x'\nkey_env = 'MY_KEY'")
    with pytest.raises(InferenceRequiredError, match="--base-url"):
        bound_model(ctx)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_neither_a_redirect_nor_a_proxy_sees_a_local_request(
    ctx, model_server, monkeypatch, provider
):
    with ModelServer() as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        model_server.bind(ctx, provider)
        model_server.script(Say(status=307, location=f"{other.url}/messages"))
        with pytest.raises(ModelError, match="redirect"):
            bound_model(ctx).chat(HELLO)
    assert (len(model_server.requests), other.requests) == (1, [])


def test_a_server_is_asked_not_to_store_unless_it_refuses_the_word(ctx, model_server):
    model_server.bind(ctx)
    model_server.script(Say('Unknown name "store"', status=400))
    bound_model(ctx).chat(HELLO)
    assert [one.body.get("store") for one in model_server.requests] == [False, None]
