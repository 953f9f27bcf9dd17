"""Projects and their identity keys."""

from collections.abc import Sequence

from memstrata.domain.project import Project, ProjectKey
from memstrata.domain.times import from_micros, to_micros
from memstrata.store.database import Connection, Database, marks
from memstrata.store.memory_rows import to_json


def index_keys(connection: Connection) -> None:
    connection.execute("CREATE INDEX project_keys_by_project ON project_keys (project)")


def create_former_ids(connection: Connection) -> None:
    connection.execute("CREATE TABLE former_projects (id TEXT PRIMARY KEY, project TEXT NOT NULL)")


class Projects:
    def __init__(self, db: Database) -> None:
        self._db = db

    def insert(self, project: Project) -> None:
        self._db.execute(
            "INSERT INTO projects (id, name, created_at) VALUES (?, ?, ?)",
            (project.id, project.name, to_micros(project.created_at)),
        )

    def get(self, project_id: str) -> Project | None:
        return next(iter(self._select("WHERE id = ?", project_id)), None)

    def all(self) -> list[Project]:
        return self._select("ORDER BY created_at, id")

    def former_ids(self) -> dict[str, str]:
        """Our project for each id that was merged into it, or that another machine gave it."""
        return dict(self._db.rows("SELECT id, project FROM former_projects"))

    def add_former_id(self, former: str, project_id: str) -> None:
        sql = "INSERT INTO former_projects (id, project) VALUES (?, ?) ON CONFLICT DO NOTHING"
        self._db.execute(sql, (former, project_id))

    def attach(self, key: ProjectKey) -> None:
        """Point a key at a project, taking it from any other."""
        self._db.execute(
            "INSERT INTO project_keys (key, project, remote) VALUES (?, ?, ?) ON CONFLICT (key)"
            " DO UPDATE SET project = excluded.project, remote = excluded.remote",
            key,
        )

    def keys(self, names: Sequence[str] | None = None) -> dict[str, ProjectKey]:
        """The registered keys among `names`, or all of them."""
        only = "" if names is None else f"WHERE key IN ({marks(names)})"
        sql = f"SELECT key, project, remote FROM project_keys {only} ORDER BY key"
        return {row[0]: ProjectKey(*row) for row in self._db.rows(sql, names or ())}

    def claim(self, names: Sequence[str]) -> dict[str, ProjectKey]:
        """As `keys`, and until the caller's write ends no other writer registers the rest."""
        if free := sorted(set(names) - set(self.keys(names))):
            self._db.hold(*(f"project {name}" for name in free))
        return self.keys(names)

    def keys_of(self, project_id: str) -> dict[str, ProjectKey]:
        sql = "SELECT key, project, remote FROM project_keys WHERE project = ? ORDER BY key"
        return {row[0]: ProjectKey(*row) for row in self._db.rows(sql, (project_id,))}

    def shared_keys(self, one: str, other: str) -> list[tuple[str, str]]:
        """The ids of the pairs of active memories that hold the same key in two projects."""
        return self._db.rows(
            "SELECT a.id, b.id FROM memories a JOIN memories b ON b.key = a.key"
            " WHERE a.project = ? AND a.state = 'active' AND a.key IS NOT NULL"
            " AND b.project = ? AND b.state = 'active' AND b.key IS NOT NULL ORDER BY a.key",
            (one, other),
        )

    def absorb(self, into: str, gone: str) -> None:
        """Give all that one project has to another and delete it, inside the caller's write."""
        # Quotes in a memory's own text are escaped, so this can match only the field.
        self._db.execute(
            "UPDATE revisions SET snapshot = replace(snapshot, ?, ?) WHERE snapshot LIKE ?",
            (_field(gone), _field(into), f"%{_field(gone)}%"),
        )
        self._db.execute(
            "UPDATE state SET value = replace(value, ?, ?) WHERE value LIKE ?",
            (_field(gone), _field(into), f"%{_field(gone)}%"),
        )
        self._db.execute("UPDATE search_shelves SET project = ? WHERE project = ?", (into, gone))
        for table in ("memories", "suggestions", "checkpoints", "project_keys", "statements"):
            self._db.execute(f"UPDATE {table} SET project = ? WHERE project = ?", (into, gone))
        self._db.execute("UPDATE former_projects SET project = ? WHERE project = ?", (into, gone))
        self._db.execute("DELETE FROM projects WHERE id = ?", (gone,))
        self.add_former_id(gone, into)

    def _select(self, tail: str, *params: str) -> list[Project]:
        rows = self._db.rows(f"SELECT id, name, created_at FROM projects {tail}", params)
        return [Project(project_id, name, from_micros(at)) for project_id, name, at in rows]


def _field(project_id: str) -> str:
    """A project as stored JSON spells it."""
    return to_json({"project": project_id})[1:-1]
