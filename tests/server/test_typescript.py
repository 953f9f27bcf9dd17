import os
import shutil
import subprocess

import pytest

from memstrata.core import keys
from tests.conftest import REPOSITORY


@pytest.mark.skipif(
    not (os.environ.get("TEST_TYPESCRIPT") and shutil.which("npm")),
    reason="the TypeScript example installs from npm; set TEST_TYPESCRIPT=1 to run it",
)
def test_the_generated_client_type_checks_and_runs(ctx, url, tmp_path):
    folder = shutil.copytree(REPOSITORY / "examples" / "typescript", tmp_path / "typescript")
    env = os.environ | {"MEMSTRATA_URL": url, "MEMSTRATA_KEY": keys.create(ctx).secret}
    for step in (["install"], ["run", "generate"], ["run", "check"], ["start"]):
        done = subprocess.run(["npm", *step], cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "Python for backend services" in done.stdout
    assert "1 new long-term memories" in done.stdout
    assert "Access count: 2" in done.stdout
    assert "Restored: active" in done.stdout
