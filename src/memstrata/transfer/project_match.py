"""Matching another machine's projects with ours, and repeating the merges made there."""

from collections.abc import Collection

from memstrata.core import places
from memstrata.core.context import Context
from memstrata.domain.portable import KeyedProject
from memstrata.domain.project import ProjectKey
from memstrata.domain.quoting import one_line
from memstrata.records import projects


class ProjectMatch:
    """For one merge, inside its write."""

    def __init__(self, ctx: Context, theirs: Collection[str]) -> None:
        """What the other stack holds as two of `theirs` is never taken for one project."""
        self._ctx = ctx
        self._projects = ctx.store.projects
        self._theirs = theirs
        self.ours = self._known_ids()
        """Our project for each id that is known here."""

    def take(self, theirs: KeyedProject) -> None:
        """It is a project of ours if it has that one's id, remote or folder."""
        project, keys, former = theirs
        taken = self._projects.claim([key.key for key in keys]) if keys else {}
        by_key = self._by_key(theirs, taken)
        same = [self.ours[name] for name in (project.id, *former) if name in self.ours]
        if any(name not in self.ours for name in former):
            # It may have taken in a project that is here too, under an id of its own.
            same += by_key
        kept, *merged = dict.fromkeys(same or by_key[:1] or [self._add(theirs)])
        for other in merged:
            projects.merge(self._ctx, kept, other)
        unknown = [name for name in (project.id, *former) if name not in self.ours]
        for other in unknown:
            if other != kept:
                self._projects.add_former_id(other, kept)
        if merged or unknown:
            self.ours = self._known_ids()
        for key in keys:
            if key.key not in taken:
                self._projects.attach(key._replace(project=kept))
            elif (holder := self.ours[taken[key.key].project]) != kept and _is_remote(key):
                self._ctx.notice(
                    f"{one_line(key.key)} is project {holder} here, and {kept} on the other"
                    f" machine. To join them: memstrata memory merge {kept} {holder}"
                )

    def _by_key(self, theirs: KeyedProject, taken: dict[str, ProjectKey]) -> list[str]:
        apart = {self.ours.get(name) for name in self._theirs if name != theirs.project.id}
        return [
            held.project
            for key in sorted(theirs.keys, key=_is_remote, reverse=True)
            if (held := taken.get(key.key)) and held.project not in apart
            # A path never joins two different remotes.
            if len({held.remote, key.remote} - {None}) < 2
        ]

    def _add(self, theirs: KeyedProject) -> str:
        ctx, project = self._ctx, theirs.project
        self._projects.insert(project)
        ctx.audit("import.project", project=project.id)
        here = ("remote:", "name:", f"path:{places.machine_id(ctx.folders)}:")
        if theirs.keys and not any(key.key.startswith(here) for key in theirs.keys):
            ctx.notice(
                f"The project {one_line(project.name)} has no remote and is from another machine."
                f" In its folder here, run: memstrata memory relink {project.id}"
            )
        return project.id

    def _known_ids(self) -> dict[str, str]:
        return self._projects.former_ids() | {
            project.id: project.id for project in self._projects.all()
        }


def _is_remote(key: ProjectKey) -> bool:
    return key.key.startswith("remote:")
