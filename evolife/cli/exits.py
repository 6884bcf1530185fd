"""How commands end. This module stays light, so that every command can use it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from typer import Exit

from evolife.errors import Failure, InputError
from evolife.words import printable

TASK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


@contextmanager
def clear_errors() -> Iterator[None]:
    """One line on standard error and an exit status, in place of a traceback."""
    try:
        yield
    except (InputError, Failure) as error:
        print(f"evolife: {plain(str(error))}", file=sys.stderr)
        bad_input = isinstance(error, InputError) or error.status in ("invalid", "not_found")
        raise Exit(BAD_INPUT if bad_input else TASK_FAILED) from None
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        print(plain(f"evolife: {error.strerror or error}{where}."), file=sys.stderr)
        raise Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        print("evolife: Interrupted.", file=sys.stderr)
        raise Exit(INTERRUPTED) from None


def plain(text: str) -> str:
    """Without the control characters by which a model or a file could drive the terminal."""
    return "".join(character if printable(character) else " " for character in text)
