"""Opening the memory file: making it, migrating it, or refusing it untouched."""

import sqlite3
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect
from sqlalchemy.exc import DatabaseError, OperationalError

from evolife.errors import InputError

APPLICATION_ID = int.from_bytes(b"EvoL")
SQLITE_HEADER = b"SQLite format 3\0"


def open_database(path: Path) -> Engine:
    foreign = InputError(
        f"{path} is not an EvoLife memory, and was left as it is. Name a memory, or a new file."
    )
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
        raise foreign

    engine = create_engine(URL.create("sqlite", database=str(path)))
    event.listen(engine, "connect", _set_up)
    event.listen(engine, "begin", _begin)
    try:
        with engine.begin() as connection:
            if not _claim(connection):
                raise foreign
            _migrate(connection)
    except CommandError:
        raise InputError(f"{path} is from a newer EvoLife. Upgrade to open it.") from None
    except OperationalError as error:
        raise InputError(f"Cannot open the memory file {path}: {error.orig}.") from None
    except DatabaseError as error:
        if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise foreign from None
        raise InputError(f"The memory file {path} is damaged: {error.orig}.") from None
    finally:
        engine.dispose()
    return engine


def _set_up(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # we begin transactions, so that they cover migrations too
    connection.execute("PRAGMA foreign_keys = ON")


def _begin(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def _claim(connection: Connection) -> bool:
    """Whether the database is ours. An empty one becomes so."""
    owner = connection.exec_driver_sql("PRAGMA application_id").scalar()
    if owner == 0 and not inspect(connection).get_table_names():
        connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
        return True
    return owner == APPLICATION_ID


def _migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, "head")
