"""Generated requests against the server's own OpenAPI document."""

import os
import subprocess
import sys

from memstrata.core import keys

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", "4")


def test_every_reply_to_generated_requests_is_documented_and_none_is_a_500(ctx, url, api):
    for kind in ("fact", "long_term", "raw"):
        api.add(f"Something to find, as {kind}", kind=kind, scope="global")
    done = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json"),
            *("--header", f"Authorization: Bearer {keys.create(ctx, 'ana').secret}"),
            *("--seed", "1", "--max-examples", EXAMPLES, "--generation-database", "none"),
            *("--phases", os.environ.get("SCHEMATHESIS_PHASES", "fuzzing")),
            # A schema cannot say that text is not blank, or that a string is a date or an age.
            *("--checks", "all", "--exclude-checks", "positive_data_acceptance"),
        ],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
