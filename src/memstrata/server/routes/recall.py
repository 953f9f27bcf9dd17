"""What an agent does in a conversation: load, search, ingest and leave a checkpoint."""

from fastapi import APIRouter

from memstrata.agents.hooks.protocol import CAP
from memstrata.api.stack import stack_of
from memstrata.domain.budget import QUARTERS, tokens
from memstrata.domain.layouts import TextLayout
from memstrata.recall import load as loading
from memstrata.server import bodies, replies
from memstrata.server.callers import Reader, Writer

router = APIRouter(tags=["recall"])


@router.post("/search", response_model=list[replies.Hit])
def search(ctx: Reader, body: bodies.Search) -> object:
    """The memories and messages that bear on a query, best first, each with its reasons."""
    return [replies.hit(found) for found in stack_of(ctx).search(**body.given())]


@router.post("/context", response_model=replies.Recalled)
def context(ctx: Reader, body: bodies.Context) -> object:
    """What bears on a query as a block for a prompt, with any later word on it."""
    return stack_of(ctx).context(**body.given()).to_dict()


@router.post("/preview", response_model=replies.Preview)
def preview_prompt(ctx: Reader, body: bodies.Prompt) -> object:
    """What the hook would add to a first prompt, and why it would leave the rest out."""
    return stack_of(ctx).preview(body.prompt, cap=CAP).to_dict()


@router.post("/load", response_model=replies.Loaded, response_model_exclude_unset=True)
def load(ctx: Reader, body: bodies.Load) -> object:
    """What an agent should start from, as data. The whole reply fits the budget."""
    return stack_of(ctx).load(**body.given())


@router.post("/load/text", response_model=replies.Block)
def load_text(ctx: Reader, body: bodies.Load) -> object:
    """What an agent should start from, as a block for its prompt, with what each line costs."""
    layout = TextLayout()
    chosen = loading.choose(ctx, layout, **body.given())
    text = layout.render(chosen)
    shown = [
        replies.BlockLine(
            id=item.memory.id,
            kind=item.memory.kind,  # type: ignore[arg-type]
            line=layout.line(*item),
            tokens=layout.memory_cost(*item) / QUARTERS,
        )
        for item in (*chosen.shown, *chosen.said)
    ]
    return replies.Block(
        text=text, tokens=tokens(text), budget=chosen.budget, shown=shown, excluded=chosen.excluded
    )


@router.post("/ingest", response_model=replies.Ingested)
def ingest(ctx: Writer, body: bodies.Ingest) -> object:
    """Store conversation messages. Sending them again adds only what is new."""
    # Always dicts: the service would take a string for a path on this machine.
    messages = [message.model_dump(exclude_unset=True) for message in body.messages]
    acting = ctx.acting_as(body.author)
    return stack_of(acting).ingest(messages, embed=body.embed, scope=body.scope).to_dict()


@router.get("/checkpoint", response_model=replies.Checkpoint | None)
def get_checkpoint(ctx: Reader) -> object:
    """The caller's checkpoint in this project, or null."""
    found = stack_of(ctx).checkpoint_load()
    return found and found.to_dict()


@router.put("/checkpoint", response_model=replies.Checkpoint)
def save_checkpoint(ctx: Writer, body: bodies.NewCheckpoint) -> object:
    """Save where the work stands, for `load` to show first."""
    return stack_of(ctx).checkpoint(**body.given()).to_dict()


@router.delete("/checkpoint", response_model=replies.Cleared)
def clear_checkpoint(ctx: Writer) -> object:
    """Remove the caller's checkpoints in this project."""
    return {"cleared": stack_of(ctx).checkpoint_clear()}
