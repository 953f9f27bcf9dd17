"""`m.conversations`."""

import builtins

import memstrata
from memstrata.api import services
from memstrata.api.group import Group, arguments
from memstrata.domain.times import When
from memstrata.domain.view import Bookmark, Reach


class Conversations(Group):
    """Whole conversations. `m.around` reads their messages."""

    def list(
        self,
        *,
        scope: Reach | None = None,
        until: When | None = None,
        limit: int = 50,
        offset: int = 0,
        after: Bookmark | None = None,
    ) -> "builtins.list[memstrata.Conversation]":
        """Yours, the last spoken in first. `until` leaves out those that began later.

        To page while others write, pass the `bookmark` of a page's last one as `after`.
        """
        return self._do(services.conversations.list_conversations, **arguments(locals()))

    def show(self, message_id: str) -> "memstrata.ConversationDetail":
        """The conversation that holds a message, what came of it, and what the agent was given."""
        return self._do(services.conversations.show, message_id)

    def given(self, conversation: str) -> "builtins.list[memstrata.Delivery]":
        """The blocks that hooks or an `Injector` gave the conversation of this name, in order."""
        return self._do(services.given.given, conversation)

    def erase(self, message_id: str, *, messages: int | None = None) -> int:
        """Erase the conversation that holds a message, with what was learned in its words.

        It returns the number of messages. If `messages` is given and differs, it is a conflict.
        """
        return self._do(services.erasing.erase_conversation, message_id, messages=messages)
