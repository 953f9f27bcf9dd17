"""The `mcp` command."""

import os
from pathlib import Path

import click

from memstrata.agents.hooks import relay
from memstrata.cli.support import context


@click.command()
@click.option("--projects", type=click.Path(path_type=Path), hidden=True)
@click.pass_context
def mcp(running: click.Context, projects: Path | None) -> None:
    """Serve MCP on standard input and output. `memstrata setup` tells a client to start it."""
    from memstrata.agents.mcp_server import serve_no_tools, serve_stdio

    if projects:
        if (listed := relay.options_in(Path.cwd(), projects)) is None:
            serve_no_tools()
            return
        running.meta.setdefault("memstrata.stack", listed.get("stack"))
        if "home" in listed:
            os.environ["MEMSTRATA_HOME"] = listed["home"]
    # Claude Code names the project here; other clients start the server in its folder.
    serve_stdio(context(default_workspace=os.environ.get("CLAUDE_PROJECT_DIR")))
