"""`doctor`."""

import click

from memstrata.agents.setup.check import check_hooks
from memstrata.agents.setup.server import check_server
from memstrata.cli import support


@click.command()
@support.json_option
@click.pass_context
def doctor(running: click.Context, as_json: bool) -> None:
    """Check the store, provenance, the index and the embedder, and what `setup` installed.

    It exits 1 if a check failed, and 0 if there are only warnings. Hooks are called on a scratch
    stack. With a server, it checks that the server answers and takes the key.
    """
    ctx = support.context()
    own = check_server(ctx, ctx.server.address) if ctx.server else support.stack().doctor()
    checks = [*own, *check_hooks(ctx)]
    healthy = all(check.status != "failed" for check in checks)
    if as_json:
        support.out_json({"ok": healthy, "checks": checks})
    else:
        width = max(len(check.name) for check in checks)
        for check in checks:
            support.out(f"{check.status:7}  {check.name:{width}}  {check.detail}")
    running.exit(0 if healthy else 1)
