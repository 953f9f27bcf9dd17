"""The calls for beliefs, values, goals, drives and relationships."""

from collections.abc import Iterable
from typing import Literal

import memstrata
from memstrata.api import services
from memstrata.api.choices import GoalPriority
from memstrata.api.group import Group, arguments
from memstrata.domain.memory import Memory
from memstrata.domain.view import Reach


class Identity(Group):
    """What an agent holds true, wants, and knows of others."""

    def belief_list(self, *, all: bool = False, scope: Reach | None = None) -> list[Memory]:
        """Active beliefs, the most confident first; with `all`, retired ones follow."""
        return self._do(services.beliefs.list_beliefs, all=all, scope=scope)

    def belief_reinforce(self, belief_id: str, derived_from: Iterable[str] = ()) -> Memory:
        """Count one more confirmation: a little more confidence, and full strength."""
        return self._do(services.beliefs.reinforce, belief_id, derived_from)

    def belief_supersede(
        self, belief_id: str, statement: str, confidence: float | None = None
    ) -> Memory:
        """Retire a belief in favour of a new one, which is returned. The old one stays in history.

        If an active belief says the same already, that one is reinforced and takes its place.
        """
        return self._do(services.beliefs.supersede, belief_id, statement, confidence)

    def belief_history(self, belief_id: str) -> list[Memory]:
        """The beliefs that this one replaced, itself, and those that replaced it, oldest first."""
        return self._do(services.beliefs.lineage, belief_id)

    def belief_revise(self, episode_id: str) -> "list[memstrata.Bearing]":
        """The beliefs that an episode supports or challenges, for the caller to act on."""
        return self._do(services.contradictions.revise, episode_id)

    def belief_contradictions(self, scope: Reach | None = None) -> "list[memstrata.Contradiction]":
        """Pairs of active beliefs that seem to disagree. A bound model has the last word."""
        return self._do(services.contradictions.contradictions, scope)

    def value_list(self, scope: Reach | None = None) -> list[Memory]:
        """Values, the highest priority first."""
        return self._do(services.profile.values, scope)

    def goal_list(self, *, all: bool = False, scope: Reach | None = None) -> list[Memory]:
        """Open goals, the highest priority first; with `all`, completed ones follow."""
        return self._do(services.profile.goals, all=all, scope=scope)

    def goal_update(
        self,
        goal_id: str,
        *,
        title: str | None = None,
        description: str | None = None,
        priority: GoalPriority | None = None,
        status: Literal["active", "paused", "completed"] | None = None,
    ) -> Memory:
        """Change a goal. Only an active goal never fades."""
        return self._do(services.profile.update_goal, **arguments(locals()))

    def goal_complete(self, goal_id: str) -> Memory:
        """Mark a goal completed. It is no longer loaded, can still be found, and starts to fade."""
        return self._do(services.profile.complete_goal, goal_id)

    def drive_list(self, scope: Reach | None = None) -> list[Memory]:
        """Drives, the most intense first."""
        return self._do(services.profile.drives, scope)

    def drive_update(
        self, type: str, *, intensity: float | None = None, focus: Iterable[str] = ()
    ) -> Memory:
        """Change the drive of this type, or with this id."""
        return self._do(services.profile.update_drive, type, intensity=intensity, focus=focus)

    def relation_list(self, scope: Reach | None = None) -> list[Memory]:
        """Relationships, by name."""
        return self._do(services.profile.relationships, scope)

    def relation_update(
        self,
        name: str,
        *,
        type: str | None = None,
        notes: str | None = None,
        sentiment: float | None = None,
    ) -> Memory:
        """Change the relationship of this name, or with this id."""
        return self._do(
            services.profile.update_relationship, name, type=type, notes=notes, sentiment=sentiment
        )
