"""`memstrata ingest`."""

import sys

import click

from memstrata.cli import support
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Scope

_OUTCOMES = {
    "revised": "revised",
    "unchanged": "already known",
    "archived": "archived (no longer in the file)",
    "skipped": "skipped (nothing to keep)",
    "erased": "left out (erased before)",
}


@click.command("ingest")
@click.argument("paths", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("--no-embed", is_flag=True, help="Leave the vectors to a later `reindex`.")
@support.scope_options
@support.json_option
def ingest(paths: tuple[str, ...], no_embed: bool, scope: Scope | None, as_json: bool) -> None:
    """Read conversations, exports and notes from files, folders or standard input (-).

    Each file is recognised by its content: JSON Lines messages; Markdown or text notes; sessions
    of Claude Code, Codex, Gemini CLI, Cursor, OpenCode and OpenClaw; Aider and SpecStory histories;
    ChatGPT, Claude.ai, Slack and mem0 exports; and the reference MCP server's memory.jsonl. What is
    left out is named. Run it again and only what changed is stored.
    """
    if not paths and sys.stdin.isatty():
        raise UsageError("name a file or a folder, or pipe text in: memstrata ingest PATH...")
    places = [sys.stdin.buffer if path == "-" else path for path in paths or ("-",)]
    with support.progress_bars() as progress:
        report = support.stack().ingest(places, embed=not no_embed, scope=scope, progress=progress)
    if as_json:
        support.out_json(report)
        return
    counts = report.to_dict()
    outcomes = [f"{counts[name]:,} {said}" for name, said in _OUTCOMES.items() if counts[name]]
    files = sum(report.files.values())
    read = f"Read {files:,} file{'' if files == 1 else 's'}"
    formats = f" ({', '.join(report.files)})" if files else ""
    support.out(f"{read}{formats}: {', '.join([f'{report.added:,} added', *outcomes])}.")
