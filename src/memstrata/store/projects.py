"""Projects and their identity keys."""

from collections.abc import Sequence

from memstrata.domain.project import Project, ProjectKey
from memstrata.domain.times import from_micros, to_micros
from memstrata.store.database import Database, marks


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

    def _select(self, tail: str, *params: str) -> list[Project]:
        rows = self._db.rows(f"SELECT id, name, created_at FROM projects {tail}", params)
        return [Project(project_id, name, from_micros(at)) for project_id, name, at in rows]
