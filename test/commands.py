"""Running the evolife command as a user does."""

import os
import subprocess
import sys

EVOLIFE = [sys.executable, "-c", "from evolife.cli.main import app; app()"]


def evolife(*arguments, cwd, env=None, **options):
    command, environment = [*EVOLIFE, *map(str, arguments)], os.environ | (env or {})
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600, **options
    )


def assert_one_message(done, cause):
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    [message] = done.stderr.splitlines()
    assert cause in message
