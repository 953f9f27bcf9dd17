"""A throwaway PostgreSQL server. Run as a script, it exits 0 if one can be started here."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

PASSWORD = "plum-s3cret"


def find_programs():
    """The folder of a PostgreSQL that has pgvector: `POSTGRES_BIN`, or the one on PATH."""
    pg_config = shutil.which("pg_config", path=os.environ.get("POSTGRES_BIN"))
    if pg_config is None:
        return None
    printed = subprocess.check_output([pg_config, "--bindir", "--sharedir"], text=True)
    programs, shared = map(Path, printed.splitlines())
    complete = (programs / "initdb").exists() and (shared / "extension/vector.control").exists()
    return programs if complete else None


class Cluster:
    def __init__(self, programs, *, durable=False):
        self._programs = programs
        self._fsync = "on" if durable else "off"
        self._numbers = count()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="memstrata-postgres-"))
        (self.folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self.folder, self._user)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self._run(
            *("initdb", "-D", "data", "-U", "tester", "-A", "password", "--pwfile", "password"),
            *("-E", "UTF8", "--no-locale", "--no-sync"),
        )
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        """As a crash does: with no checkpoint and no goodbye to clients."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def url(self, database="postgres"):
        return f"postgresql://tester:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    @contextmanager
    def database(self):
        name = f"test{next(self._numbers)}"
        execute(self.url(), f"CREATE DATABASE {name}")
        yield self.url(name)
        execute(self.url(), f"DROP DATABASE {name} WITH (FORCE)")

    def _run(self, program, *args):
        command = [self._programs / program, *args]
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()


def execute(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


if __name__ == "__main__":
    sys.exit(find_programs() is None)
