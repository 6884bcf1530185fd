"""Each console's link, with its token, in a file that only its user can read."""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from evolife.errors import InputError

TOKEN = re.compile(r"/([\w-]{32,})/$", re.ASCII | re.MULTILINE)


def link_for(folder: str, host: str, port: int) -> tuple[str, str]:
    """The link and the token. A port keeps its token, so open pages outlast a restart."""
    file, token = Path(folder).expanduser() / str(port), secrets.token_urlsafe(24)
    with suppress(OSError, TypeError, ValueError):
        token = TOKEN.search(file.read_text())[1]  # type: ignore[index]
    link = f"http://{f'[{host}]' if ':' in host else host}:{port}/{token}/"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        file.chmod(0o600)
        file.write_text(f"{link}\n{os.getpid()}\n")
    except OSError as error:
        raise InputError(f"Cannot write the console's link to {file}: {error.strerror}.") from None
    return link, token


def running_links(folder: str) -> list[str]:
    """Not that of a console which has ended: another program may have its port by now."""
    links = []
    for file in sorted(Path(folder).expanduser().glob("[0-9]*")):
        with suppress(OSError, ValueError):
            link, process = file.read_text().split()
            os.kill(int(process), 0)
            links.append(link)
    return links
