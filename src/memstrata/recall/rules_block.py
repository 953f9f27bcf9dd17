"""Adding the repository's rules to a server's start block, since the server cannot read them."""

from memstrata.core import team_rules
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.domain.budget import tokens
from memstrata.domain.layouts import HEADINGS
from memstrata.recall.note import Note, Quote


def with_team_rules(ctx: Context, block: str, budget: int) -> str:
    """A server's start block, and then as many of the rules as the budget has room for."""
    note = Note(budget - tokens(f"{block}\n"))
    for draft in team_rules.in_files(ctx):
        quote = Quote(new_memory(ctx, draft, None))
        note.add(HEADINGS["team"], [quote.line(quote.text)])
    return "\n".join(filter(None, (block, str(note))))
