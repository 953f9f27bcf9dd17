"""What an editor and a type checker are told about the library."""

import inspect
import subprocess
import sys
from typing import get_args, get_type_hints

import jedi
import pytest

import memstrata
from memstrata import AsyncClient, AsyncUser, Client, Memstrata, User
from memstrata.api import choices
from memstrata.api.calls import CALLS
from memstrata.api.group import Group
from memstrata.domain import suggestion
from memstrata.domain.kinds import KINDS, RECORD_KINDS
from memstrata.records import curating


def methods_of(cls):
    found = inspect.getmembers(cls, inspect.isfunction)
    return {name: method for name, method in found if not name.startswith("_")}


def calls_of(m):
    """Each call as it is typed after `m.`."""
    calls = methods_of(Memstrata)
    for prefix, group in vars(m).items():
        if isinstance(group, Group) and not prefix.startswith("_"):
            calls |= {f"{prefix}.{name}": one for name, one in methods_of(type(group)).items()}
    return calls | {f"user('a').{name}": one for name, one in methods_of(User).items()}


def classes_in(annotation):
    if isinstance(annotation, type) and annotation.__module__.startswith("memstrata"):
        yield annotation
    for inner in get_args(annotation):
        yield from classes_in(inner)


def test_every_call_has_its_whole_signature_a_docstring_and_exported_results(m):
    calls = calls_of(m)
    assert len(calls) > 130
    for name, method in calls.items():
        hints, (_, *parameters) = (
            get_type_hints(method),
            inspect.signature(method).parameters.values(),
        )
        assert inspect.getdoc(method), name
        assert not hasattr(method, "__wrapped__"), name
        for parameter in parameters:
            assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL), name
            assert parameter.name in hints, name
        for returned in classes_in(hints["return"]):
            assert getattr(memstrata, returned.__name__) is returned, name


def test_an_editor_completes_every_call_and_shows_its_parameters(m, tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", tmp_path)
    environment, project = jedi.InterpreterEnvironment(), jedi.Project(tmp_path)
    start = "from memstrata import Memstrata\nm = Memstrata()\n"

    def script(code):
        return jedi.Script(start + code, environment=environment, project=project)

    def completions(code):
        return {one.name for one in script(code).complete()}

    calls = calls_of(m)
    # Jedi gives up on a script that has too many calls.
    for names in (list(calls)[:100], list(calls)[100:]):
        some = script("\n".join(f"m.{name}()" for name in names))
        for line, name in enumerate(names, 3):
            [shown] = some.get_signatures(line, len(f"m.{name}("))
            parameters = [*inspect.signature(calls[name]).parameters][1:]
            assert [one.name for one in shown.params] == parameters
    assert completions("m.") >= {name.partition(".")[0] for name in calls if "(" not in name}
    assert "passage" in completions("m.user('a').search('tea')[0].")
    assert "sources" in completions("m.context('tea').")
    assert completions("import memstrata\nmemstrata.") >= set(memstrata.__all__)


@pytest.mark.parametrize(("sync", "awaited"), [(Client, AsyncClient), (User, AsyncUser)])
def test_the_async_calls_are_the_sync_ones(sync, awaited):
    def described(cls):
        return {
            name: (inspect.signature(method), bool(method.__doc__))
            for name, method in methods_of(cls).items()
            if name != "user"
        }

    assert described(awaited) == described(sync)


def test_an_everyday_call_returns_what_its_function_does():
    methods = methods_of(Client) | {"export_user": User.export, "erase_user": User.erase}
    for name in CALLS.keys() & methods.keys():
        assert get_type_hints(methods[name])["return"] == get_type_hints(CALLS[name]())["return"]


def test_the_choices_are_those_that_are_accepted():
    assert get_args(choices.Kind) == tuple(KINDS)
    assert get_args(choices.RecordKind) == RECORD_KINDS
    assert (choices.Status, choices.Action) == (suggestion.Status, curating.Action)


def test_importing_the_package_loads_no_feature():
    def loaded_by(statement):
        code = f"import sys\n{statement}\nprint(*sys.modules)"
        return subprocess.check_output([sys.executable, "-c", code], text=True).split()

    ours = [name for name in loaded_by("import memstrata") if name.startswith("memstrata")]
    assert sorted(ours) == ["memstrata", "memstrata.domain", "memstrata.domain.errors"]
    heavy = {"asyncio", "numpy", "pydantic", "memstrata.learning.pipeline"}
    assert heavy.isdisjoint(loaded_by("from memstrata import Memstrata"))
