"""Running the evolife command as a user does."""

import os
import signal
import subprocess
import sys

EVOLIFE = [sys.executable, "-c", "from evolife.cli.main import app; app()"]


def evolife(*arguments, cwd, env=None, **options):
    command, environment = [*EVOLIFE, *map(str, arguments)], os.environ | (env or {})
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600, **options
    )


def interruptible():
    """For `preexec_fn`: a shell starts background jobs, and so their children, deaf to Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def assert_one_message(done, cause):
    assert done.returncode == 2, done.stderr
    [message] = done.stderr.splitlines()
    assert cause in message
