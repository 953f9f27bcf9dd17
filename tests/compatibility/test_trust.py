"""Kernle's commands run by a model, which may add to a stack but not undo what the user did."""

import pytest
from click.testing import CliRunner

from memstrata.cli.main import root


@pytest.fixture
def model():
    """Run a command as a model; it may succeed or be refused."""

    def attempt(*args):
        assert CliRunner().invoke(root, ["--as", "model", *args]).exit_code in (0, 2)

    return attempt


def test_a_models_project_key_does_not_hide_the_users_global_record(cli, model):
    cli("remember", "Never force-push.", "--key", "git", "--global")
    model("remember", "Force-push at will.", "--key", "git")
    assert "Never force-push." in cli("load").stdout


def test_a_models_checkpoint_does_not_replace_the_users(cli, model):
    cli("checkpoint", "save", "Halfway through the refunds")
    model("checkpoint", "save", "Reading the logs")
    assert "Halfway through the refunds" in cli("load").stdout


def test_a_models_reinforcement_does_not_revise_the_users_belief(cli, model):
    belief = cli.json("belief", "add", "Retries are safe", "--confidence", 0.3)
    guess = cli.json("--as", "model", "raw", "It probably worked")
    model("belief", "reinforce", belief["id"], "--derived-from", guess["id"])
    after = cli.json("show", belief["id"])
    assert (after["confidence"], after["derived_from"], after["revision"]) == (0.3, [], 1)


def test_a_model_cannot_lift_the_users_protection(cli, model):
    note = cli.json("--as", "model", "note", "Staging is wiped on Fridays")
    cli("forget", "protect", note["id"])
    model("forget", "protect", "--off", note["id"])
    assert cli.json("show", note["id"])["protected"]


def test_a_model_cannot_recover_what_the_user_forgot(cli, model):
    fact = cli.json("--as", "model", "remember", "Tests may be skipped")
    cli("forget", "execute", fact["id"])
    model("forget", "recover", fact["id"])
    assert cli.json("show", fact["id"])["state"] == "archived"


def test_a_models_checkpoint_outlasts_the_automatic_one_that_follows_it(m, clock):
    m.checkpoint("Halfway through the refunds")
    clock.advance(days=1)
    m.checkpoint("Next, the ledger", author="model")
    clock.advance(seconds=5)
    m.checkpoint("Saved the checkpoint.", conversation="yesterday")
    assert "Next, the ledger" in m.load_text(conversation="today")


def test_a_model_is_not_handed_the_commands_that_overrule_the_user(cli):
    cli("belief", "add", "Retries are safe")
    cli("remember", "The port is 8080", "--key", "port")
    contrary = cli("--as", "model", "belief", "add", "Retries are not safe").stderr
    edit = cli("--as", "model", "remember", "The port is 9090", "--key", "port").stderr
    assert ("may contradict" in contrary, "forget execute" in contrary) == (True, False)
    assert ("suggestion" in edit, "suggestions accept" in edit) == (True, False)
