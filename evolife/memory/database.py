"""The memory file: making it, migrating it or refusing it untouched, and its transactions."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from pydantic_core import from_json
from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from evolife.errors import Failure, InputError
from evolife.memory.schema import DamagedValue

APPLICATION_ID = int.from_bytes(b"EvoL")
SQLITE_HEADER = b"SQLite format 3\0"
PATIENCE = 15.0  # seconds to wait for another program's write
Use = Literal["read", "copy", "edit", "robot"]


class Database:
    """Only one "robot" may have it open.

    It is first checked for damage, unless to "read", and migrated, unless to "copy".
    """

    def __init__(self, path: Path, use: Use) -> None:
        self.path = path
        self._open, self._locked = ExitStack(), False
        _create(path)
        url = URL.create("sqlite", database=str(path))
        self._engine = create_engine(
            url, connect_args={"timeout": PATIENCE}, json_deserializer=_parse
        )
        self._reader = self._engine.execution_options(reading=True)
        event.listen(self._engine, "connect", _set_up)
        event.listen(self._engine, "begin", _begin)
        try:
            self._prepare(use)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[Session]:
        """Once the block has ended, what it wrote is on the disk."""
        engine = self._engine if write else self._reader
        try:
            with (
                Session(engine, autoflush=False, expire_on_commit=False) as session,
                session.begin(),
            ):
                yield session
        except DatabaseError as error:
            raise Failure("unavailable", self.explain(error.orig)) from None
        except DamagedValue:  # SQLite's own check does not read values
            raise InputError(_damaged(self.path)) from None

    @contextmanager
    def raw(self) -> Iterator[sqlite3.Connection]:
        """For what SQLite does only outside a transaction."""
        try:
            with self._engine.connect() as connection:
                yield connection.connection.driver_connection  # type: ignore[misc]
        except (DatabaseError, sqlite3.DatabaseError) as error:
            raise Failure("unavailable", self.explain(getattr(error, "orig", error))) from None

    def keep_robots_out(self) -> None:
        if self._locked:
            return
        # A file of its own: closing a second handle on the database would drop SQLite's locks.
        real = self.path.resolve()
        try:
            lock = self._open.enter_context(real.with_name(f"{real.name}-lock").open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._locked = True
        except BlockingIOError:
            raise InputError(
                f"A running robot is using {self.path}. Stop it first, or name another file."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot lock {self.path}: {error.strerror}.") from None

    def close(self) -> None:
        self._engine.dispose()
        self._open.close()

    def explain(self, error: BaseException | None) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return _foreign(self.path)
        if code == sqlite3.SQLITE_CORRUPT:
            return _damaged(self.path)
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return (
                f"The disk that holds {self.path} is full or failing ({error}). "
                "What was saved before is unchanged."
            )
        return f"Cannot use the memory file {self.path}: {error}."

    def _prepare(self, use: Use) -> None:
        try:
            with self._reader.begin() as connection:
                if not _is_ours_or_empty(connection):
                    raise InputError(_foreign(self.path))
                check = "PRAGMA quick_check(1)"
                if use != "read" and connection.exec_driver_sql(check).scalar() != "ok":
                    raise InputError(_damaged(self.path))
                current = _is_current(connection)
            if use == "robot":
                self.keep_robots_out()
            if not current and use != "copy":
                self.keep_robots_out()
                with self._engine.begin() as connection:
                    _migrate(connection)
            if use == "robot":
                with self.raw() as raw:  # so that no reader ever holds the robot up
                    raw.execute("PRAGMA journal_mode = WAL")
        except CommandError:
            raise InputError(f"{self.path} is from a newer EvoLife. Upgrade to open it.") from None
        except DatabaseError as error:
            raise InputError(self.explain(error.orig)) from None


def _parse(text: str) -> object:
    try:
        return from_json(text)  # in a third of the standard library's time
    except ValueError:
        raise DamagedValue from None


def _foreign(path: Path) -> str:
    return f"{path} is not an EvoLife memory, and was left as it is. Name a memory, or a new file."


def _damaged(path: Path) -> str:
    return f"The memory file {path} is damaged, and was left as it is. Put a backup in its place."


def _create(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600, exist_ok=False)  # it will hold pictures of someone's home
    except FileExistsError:
        pass
    except OSError as error:
        raise InputError(f"Cannot create the memory file {path}: {error.strerror}.") from None
    if not path.is_file():
        raise InputError(f"The memory {path} must be a file, in a folder.")
    if 0 < path.stat().st_size < len(SQLITE_HEADER):  # SQLite would take it for an empty one
        raise InputError(_foreign(path))


def _set_up(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # we begin transactions, so that they cover migrations too
    for setting in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {setting}")


def _begin(connection: Connection) -> None:
    reading = connection.get_execution_options().get("reading")
    connection.exec_driver_sql("BEGIN" if reading else "BEGIN IMMEDIATE")


def _is_ours_or_empty(connection: Connection) -> bool:
    owner = connection.exec_driver_sql("PRAGMA application_id").scalar()
    return owner == APPLICATION_ID or not (owner or inspect(connection).get_table_names())


def _alembic(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    return config


def _is_current(connection: Connection) -> bool:
    """Raises CommandError for a version that this release does not know."""
    scripts = ScriptDirectory.from_config(_alembic(connection))
    version = MigrationContext.configure(connection).get_current_revision()
    return bool(version) and scripts.get_revision(version or "").is_head


def _migrate(connection: Connection) -> None:
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
    command.upgrade(_alembic(connection), "head")
