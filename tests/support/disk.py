"""Looking for bytes in the files of a folder."""

import pickle
import subprocess
import sys

from tests.support.postgres import execute

_SCAN = """
import pathlib, pickle, sys
wanted = pickle.load(sys.stdin.buffer)
for path in filter(pathlib.Path.is_file, pathlib.Path(sys.argv[1]).rglob('*')):
    data = path.read_bytes()
    for one in wanted:
        if one in data: print(path.name, one[:40])
"""


def found_in_files(folder, wanted):
    """Read by another process: closing a file here would drop this one's locks on it."""
    said = subprocess.check_output(
        [sys.executable, "-c", _SCAN, folder], input=pickle.dumps(wanted)
    )
    return said.decode().splitlines()


def data_folders(request, homes):
    """Where the test's stacks lie. A server's write-ahead log is not among them."""
    if request.config.getoption("database") == "sqlite":
        return homes
    url = request.getfixturevalue("database_url")
    execute(url, "CHECKPOINT")
    [(oid,)] = execute(url, "SELECT oid FROM pg_database WHERE datname = current_database()")
    return [request.getfixturevalue("postgres").folder / "data" / "base" / str(oid)]
