"""Where files live, and what `config.toml` says."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from memstrata.domain.errors import UsageError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Section = TypeVar("Section", bound="DataclassInstance")
StrPath = str | os.PathLike[str]

DEFAULT_STACK = "default"
LOCAL_OWNER = "me"

_PROJECT_SECTIONS = (
    *("capture", "consolidation", "learning", "long_term", "maintenance", "process"),
    "memory.injection",
)
_STACK_SECTIONS = (*_PROJECT_SECTIONS, "embedder", "model", "suggestions")
"""Every section is listed, since one that is misspelt and ignored may have turned capture off."""


class Folders(NamedTuple):
    data: Path
    config: Path

    @property
    def stacks(self) -> Path:
        return self.data / "stacks"

    @property
    def config_file(self) -> Path:
        return self.config / "config.toml"


def find_folders(home: StrPath | None = None) -> Folders:
    """`home` or `MEMSTRATA_HOME` for everything, else the platform's user folders."""
    if chosen := home or os.environ.get("MEMSTRATA_HOME"):
        folder = Path(chosen).expanduser().absolute()
        return Folders(folder, folder)
    import platformdirs

    return Folders(
        platformdirs.user_data_path("memstrata", appauthor=False),
        platformdirs.user_config_path("memstrata", appauthor=False),
    )


class Settings:
    """`config.toml` as one stack sees it. Each feature declares its section as a dataclass.

    A section `[x]` is overridden by `[stacks.NAME.x]`, and that by `[projects.NAME_OR_ID.x]`.
    A dataclass's `BELONGS_TO` lists what is not inherited when a value is overridden.
    """

    def __init__(self, path: Path, stack: str) -> None:
        self.path = path
        self._stack = stack
        self.reload()

    def reload(self) -> None:
        self._sections: dict[tuple[object, ...], Any] = {}
        self._document: Mapping[str, Any] = {}
        try:
            if self.path.exists():
                import tomllib

                self._document = tomllib.loads(self.path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot read {self.path}: {error}") from None
        self._check_names(self._document, (), (*_STACK_SECTIONS, "owner", "projects", "stacks"))
        for group, known in (("stacks", _STACK_SECTIONS), ("projects", _PROJECT_SECTIONS)):
            for name in self._table((group,)):
                self._check_names(self._table((group, name)), (group, name), known)

    @property
    def owner(self) -> str:
        return os.environ.get("MEMSTRATA_OWNER", str(self._document.get("owner", LOCAL_OWNER)))

    @property
    def has_project_overrides(self) -> bool:
        return "projects" in self._document

    def section(self, name: str, shape: type[Section], project: tuple[str, ...] = ()) -> Section:
        """The section `name` as a `shape`; `project` holds the names that a project goes by."""
        key = (name, shape, project)
        if key not in self._sections:
            values: dict[str, Any] = {}
            for table in self._tables(name, project):
                for changed, void in getattr(shape, "BELONGS_TO", {}).items():
                    if table.get(changed, values.get(changed)) != values.get(changed):
                        values = {key: values[key] for key in values.keys() - void}
                values |= table
            self._sections[key] = self._build(name, shape, values)
        return self._sections[key]  # type: ignore[no-any-return]

    def projects_with(self, name: str) -> list[str]:
        """The projects for which the section `name` is set in particular."""
        return [
            project
            for project in self._table(("projects",))
            if self._table(("projects", project, name))
        ]

    def stacks_with(self, name: str) -> dict[str, Mapping[str, Any]]:
        """What each stack itself sets in the section `name`."""
        return {stack: self._table(("stacks", stack, name)) for stack in self._table(("stacks",))}

    def _tables(self, name: str, project: tuple[str, ...]) -> Iterator[Mapping[str, Any]]:
        for prefix in ((), ("stacks", self._stack), *(("projects", alias) for alias in project)):
            yield self._table((*prefix, *name.split(".")))

    def _table(self, steps: tuple[str, ...]) -> Mapping[str, Any]:
        table: Any = self._document
        for number, step in enumerate(steps, 1):
            table = table.get(step, {})
            if not isinstance(table, Mapping):
                header = ".".join(steps[:number])
                raise UsageError(f"{self.path}: {step} must be a table, such as [{header}]")
        return table  # type: ignore[no-any-return]

    def _check_names(
        self, table: Mapping[str, Any], at: tuple[str, ...], known: tuple[str, ...]
    ) -> None:
        for name in table:
            if inner := tuple(
                section.partition(".")[2] for section in known if section.startswith(f"{name}.")
            ):
                self._check_names(self._table((*at, name)), (*at, name), inner)
            elif name not in known or "." in name:
                quote = ". A name that holds a dot goes in quotes" if len(at) == 2 else ""
                raise UsageError(
                    f"{self.path}: there is no [{'.'.join((*at, name))}]; in place of {name!r},"
                    f" choose from: {', '.join(sorted(known))}{quote}"
                )

    def _build(self, name: str, shape: type[Section], values: dict[str, Any]) -> Section:
        defaults = {field.name: field.default for field in fields(shape)}
        try:
            for key, value in values.items():
                if key not in defaults:
                    raise UsageError(f"there is no {key!r}; choose from: {', '.join(defaults)}")
                wanted = type(defaults[key])
                whole_for_real = wanted is float and type(value) is int
                if defaults[key] is not None and type(value) is not wanted and not whole_for_real:
                    raise UsageError(f"{key} must be of type {wanted.__name__}, not {value!r}")
            return shape(**values)
        except UsageError as error:
            raise UsageError(f"{self.path}, [{name}]: {error}") from None
