"""The `mcp` command."""

import os

import click

from memstrata.cli.support import context


@click.command()
def mcp() -> None:
    """Serve MCP on standard input and output. `memstrata setup` tells a client to start it."""
    from memstrata.agents.mcp_server import serve_stdio

    # Claude Code names the project here; other clients start the server in its folder.
    serve_stdio(context(default_workspace=os.environ.get("CLAUDE_PROJECT_DIR")))
