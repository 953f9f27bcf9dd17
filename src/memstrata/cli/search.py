"""`search`, `context` and `reindex`."""

from typing import Any

import click

from memstrata.cli import support
from memstrata.domain.budget import CONTEXT_BUDGET
from memstrata.recall.ranking import Hit
from memstrata.recall.reasons import reasons_for
from memstrata.text.passages import PROSE_SIZE

_WIDTH = 440


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", type=int, default=10, show_default=True, help="The most hits.")
@click.option("--kind", "kinds", multiple=True, help=f"May be repeated. {support.KIND_HELP}")
@support.reach_options
@click.option("--tag", "-t", "tags", multiple=True, help="A tag it must have; may be repeated.")
@click.option("--since", metavar="DATE", help="From this date, or an age such as 7d.")
@click.option("--until", metavar="DATE", help="Up to and including this date.")
@click.option("--min-strength", type=float, help="From 0 to 1.  [default: 0.2]")
@click.option("--explain", is_flag=True, help="Show what each signal added to a score.")
@support.json_option
def search(query: tuple[str, ...], explain: bool, as_json: bool, **options: Any) -> None:
    """Find the memories and messages that bear on QUERY, best first.

    QUERY is plain text in any wording; `-` reads it from standard input.
    """
    hits = support.client().search(support.text_from(query), **options)
    support.note_missing_stack()
    if as_json:
        support.out_json([hit.to_dict() | (_explanation(hit) if explain else {}) for hit in hits])
        return
    if not hits:
        support.say("Nothing found.")
    for hit in hits:
        support.out(support.summary(hit.memory, _WIDTH, hit.excerpt(PROSE_SIZE)))
        if explain:
            _explain(hit)


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--budget",
    "-b",
    type=int,
    default=CONTEXT_BUDGET,
    show_default=True,
    help="The most tokens.",
)
@support.json_option
def context(query: tuple[str, ...], budget: int, as_json: bool) -> None:
    """Print what bears on QUERY as a block for a prompt, with any later word on it.

    It prints nothing if nothing does. `-` reads QUERY from standard input.
    """
    recalled = support.client().context(support.text_from(query), budget)
    support.note_missing_stack()
    if as_json:
        support.out_json(recalled)
    elif recalled:
        support.out(recalled.text)
    else:
        support.say("Nothing found.")


def _explain(hit: Hit) -> None:
    matched = ", ".join(hit.evidence.matched) or "no words"
    support.out(f"    score {hit.score:.3f}, matched: {matched}")
    for reason in reasons_for(hit):
        signals = ", ".join(f"{name} {share:.3f}" for name, share in reason.signals.items())
        support.out(f"    {reason.share:+.3f}  {reason.meaning} ({signals})")


def _explanation(hit: Hit) -> dict[str, object]:
    return {"shares": dict(hit.shares), "matched": hit.evidence.matched}


@click.command()
@support.json_option
def reindex(as_json: bool) -> None:
    """Repair the search index, and embed what has no vector from the current model.

    It is safe to stop: the next run goes on from where this one was.
    """
    with support.progress_bar("Embedding") as progress:
        done = support.stack().reindex(progress=progress)
    if as_json:
        support.out_json(done)
    else:
        support.out(
            f"Indexed: {done.indexed}. Repaired: {done.repaired}. Embedded: {done.embedded}."
            f" Without a vector: {done.without_vector}."
        )
