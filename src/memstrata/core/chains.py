"""Checking provenance: every link must lead to a memory, and none may form a circle."""

from collections.abc import Container, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from memstrata.domain.errors import UsageError

_SHOWN = 6


def check_chains(
    sources: Mapping[str, Iterable[str]],
    known: Container[str],
    remedy: str = "or take the link out of derived_from",
) -> None:
    """Refuse the first record that cites an id which is not `known`, or that leads to itself."""
    for record, cited in sources.items():
        for source in cited:
            if source not in known:
                raise UsageError(
                    f"broken provenance: {record} derives from {source}, which is missing; add"
                    f" that record, {remedy}"
                )
    try:
        TopologicalSorter(sources).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        shown = circle if len(circle) <= _SHOWN else [*circle[: _SHOWN - 1], "...", circle[-1]]
        raise UsageError(
            f"circular provenance: {' -> '.join(shown)}; take one of these links out of"
            " derived_from"
        ) from None
