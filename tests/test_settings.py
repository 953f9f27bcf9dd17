import pytest

from memstrata import UsageError
from memstrata.core.configuring import configure as change


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[long_term", "cannot read"),
        ("[Capture]\nenabled = false", r"no \[Capture\].*capture"),
        ("enabled = false", r"no \[enabled\]"),
        ("[project.shop.capture]", r"no \[project\]"),
        ("[projects.my.app.capture]", r"no \[projects.my.app\].*quotes"),
        ("[projects.shop.model]", r"no \[projects.shop.model\]"),
        ("[stacks.other.captur]", r"no \[stacks.other.captur\]"),
        ("[memory.injections]", r"no \[memory.injections\].*injection"),
        ("long_term = 3", "must be a table"),
        ("[long_term]\ndecay_rat = 1", "there is no 'decay_rat'"),
        ("[long_term]\ndecay_rate = 'fast'", "must be of type float"),
        ("[long_term]\ndecay_rate = nan", "0 or more"),
        ("[long_term]\ndecay_unit = 'aeon'", "hour, day, week"),
    ],
)
def test_a_mistake_in_the_settings_is_named_with_its_file(configure, open_stack, text, message):
    configure(text)
    with pytest.raises(UsageError, match=message) as error:
        open_stack().load()
    assert "config.toml" in str(error.value)


def test_a_change_keeps_comments_even_in_a_file_from_a_windows_editor(configure, open_stack, home):
    configure("\ufeff# mine\r\nowner = 'ana'\r\n")
    ctx = open_stack()._ctx
    change(ctx, ("long_term",), {"decay_rate": 0.5})
    assert (ctx.owner, ctx.decay(None).decay_rate) == ("ana", 0.5)
    assert (home / "config.toml").read_text().startswith("# mine")


def test_without_memstrata_home_data_goes_to_the_users_folders(open_stack, monkeypatch, tmp_path):
    monkeypatch.delenv("MEMSTRATA_HOME")
    assert open_stack()._ctx.folders.stacks.is_relative_to(tmp_path / "user")
