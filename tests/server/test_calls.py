"""The route of our own clients, which any holder of a key can call with anything."""

import inspect
import subprocess
import sys

import pytest

from memstrata.core.remote import wire
from memstrata.core.remote.calls import SERVED
from memstrata.domain.project import named_place
from memstrata.domain.view import Filter

SHOP = wire.packed(named_place("shop"))
READS = {
    *("access", "around", "checkpoint_load", "context", "export_user", "history", "list", "load"),
    *("hook.answer", "hook.opening", "learned.list", "load_text", "related", "search", "show"),
    *("records.list", "records.search", "status", "why"),
    *("suggestions.list", "suggestions.related", "suggestions.show"),
    *(f"memory_{name}" for name in ("around", "context", "load", "recall", "reflect", "search")),
}


def send(client, name, place=SHOP, /, **arguments):
    body = {"place": place, "author": "user", "user": None, "arguments": arguments}
    return client.post(f"/v1/calls/{name}", json=body)


def required(call):
    parameters = list(inspect.signature(call.function).parameters.values())[1:]
    return [
        one.name for one in parameters if one.default is one.empty and one.kind != one.VAR_KEYWORD
    ]


def test_a_read_only_key_gets_only_the_calls_that_read(as_owner):
    reader = as_owner("ana", read_only=True)
    allowed = {
        name
        for name, call in SERVED.items()
        if send(reader, name, **dict.fromkeys(required(call), "x")).status_code != 403
    }
    assert allowed == READS


@pytest.mark.parametrize(
    "junk", [None, -1, "abc\0", [["a"]], {"a": {"$": "date", "v": 1}}, {"a": 1}]
)
def test_no_argument_breaks_the_server(api, junk):
    for name, call in SERVED.items():
        response = send(api, name, **dict.fromkeys(required(call), junk))
        assert response.status_code < 500, (name, response.text)


@pytest.mark.parametrize(
    "place",
    ["/etc", None, SHOP | {"keys": [1]}, SHOP | {"keys": [], "in_git": True}, {"$": "Path"}],
)
def test_a_place_must_be_one(api, place):
    assert send(api, "list", place).status_code in (400, 422)


def test_another_version_is_told_so_and_not_that_its_input_is_bad(api):
    for response in (send(api, "telepathy"), send(api, "list", colour="red")):
        assert response.headers["x-memstrata-error"] == "ServerError"


def test_another_owners_private_memory_cannot_be_erased_by_its_id(api, as_owner):
    name = api.add("Mine alone", scope="global")["id"]
    for arguments in ({"ids": [name], "quoted": []}, {"ids": [], "quoted": [name]}):
        assert send(as_owner("ben"), "forget", **arguments).status_code == 404
    assert api.contents() == ["Mine alone"]


def test_a_sent_entry_names_no_folder_of_the_server_and_no_author_above_the_key(
    as_owner, ctx, git, workspace
):
    entry = {"$": "Entry", "text": "Hello", "ref": "1", "folder": str(git(workspace, "init"))}
    parcel = {"$": "Parcel", "entries": [entry], "scope": None, "places": {}}
    model = as_owner("ana", for_model=True)
    assert send(model, "ingest.messages", parcel=parcel, is_transcript=False).status_code == 200
    [memory] = ctx.store.memories.find(Filter())
    assert (memory.author, ctx.store.projects.get(memory.project).name) == ("model", "shop")


_LOADS_THE_REST = """
import importlib, pkgutil, memstrata, memstrata.server.app
from memstrata.core.remote.calls import SERVED
offered = set(SERVED)
for module in pkgutil.walk_packages(memstrata.__path__, "memstrata."):
    if "served(" in module.module_finder.find_spec(module.name).loader.get_source(module.name):
        importlib.import_module(module.name)
print(sorted(SERVED.keys() - offered))
"""


def test_a_server_in_a_process_of_its_own_offers_every_call():
    """In the other tests it shares the modules that its client has imported."""
    assert subprocess.check_output([sys.executable, "-c", _LOADS_THE_REST], text=True) == "[]\n"
