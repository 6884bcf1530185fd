"""The `evolife skills` commands."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from evolife.cli import options, training
from evolife.cli.bench import Common
from evolife.cli.exits import clear_errors, plain
from evolife.cli.options import CORES, ROBOT_MEMORY, Batch, Jobs, Json, MemoryFile, Seed
from evolife.errors import InputError

if TYPE_CHECKING:
    from evolife.skills.shelf import Shelf

app = Typer(no_args_is_help=True, help="Learn, see and manage a robot's skills.")
app.add_typer(training.app)
Version = Annotated[int | None, Option(min=0, max=2**31 - 1, help="By default, the latest.")]
Number = Annotated[int | None, Argument(min=0, max=2**31 - 1)]


@contextmanager
def _shelf(memory: Path, edit: bool = False, create: bool = False) -> Iterator["Shelf"]:
    with clear_errors():
        from evolife.memory.archive import Archive
        from evolife.skills.shelf import Shelf

        with Archive(memory, "edit" if edit else "read", create) as archive:
            yield Shelf(archive.skills)


@app.command("list")
def list_(
    memory: MemoryFile = ROBOT_MEMORY, version: Version = None, as_json: Json = False
) -> None:
    """The cards, with how their runs have ended, and the library's versions."""
    with _shelf(memory) as shelf:
        found = shelf.overview(version)
        print(json.dumps(found, indent=2) if as_json else "\n".join(map(plain, _listed(found))))
        if found["problem"]:
            raise InputError(found["problem"])


def _listed(found: dict) -> Iterator[str]:
    yield f"Version {found['version']}, with {len(found['cards'])} cards"
    for card in found["cards"]:
        yield from (f"  {card['name']}: {card['purpose']}", f"    {card['record']}")
    yield from ("Versions", "  0  The empty library.")
    for one in found["versions"]:
        made = datetime.fromtimestamp(one["at"])
        yield f"  {one['number']}  {made:%Y-%m-%d %H:%M}  {one['note']}"


@app.command()
def show(
    name: str, memory: MemoryFile = ROBOT_MEMORY, version: Version = None, as_json: Json = False
) -> None:
    """One card in full, with the traces that support it."""
    with _shelf(memory) as shelf:
        cards = {card["name"]: card for card in shelf.overview(shelf.load(version)[0])["cards"]}
        if name not in cards:
            raise InputError(f"There is no card {name}. There are: {', '.join(cards) or 'none'}.")
    card = cards[name]
    lines = [f"{name}: {card['purpose']}", *card["lines"], f"  {card['record']}"]
    lines += [f"  Seen in {trace}" for trace in card["evidence"]]
    print(json.dumps(card, indent=2) if as_json else "\n".join(map(plain, lines)))


@app.command()
def diff(old: Number = None, new: Number = None, memory: MemoryFile = ROBOT_MEMORY) -> None:
    """What changed between two versions. By default, between the last two."""
    with _shelf(memory) as shelf:
        print("\n".join(map(plain, shelf.diff(old, new))) or "No card differs.")


@app.command()
def rollback(
    version: Annotated[int, Argument(min=0, max=2**31 - 1, help="0 is the empty library.")],
    memory: MemoryFile = ROBOT_MEMORY,
) -> None:
    """Go back to an earlier version, by adding a copy of it. The next task uses that."""
    with _shelf(memory, edit=True) as shelf:
        print(f"Version {shelf.roll_back(version)} is a copy of version {version}.")


@app.command()
def export(
    out: Annotated[Path | None, Argument(help="A new file. By default, standard output.")] = None,
    memory: MemoryFile = ROBOT_MEMORY,
    version: Version = None,
) -> None:
    """Write a library as JSON."""
    with _shelf(memory) as shelf:
        from evolife.memory.archive import new_file

        text = shelf.load(version)[1].model_dump_json(indent=2)
        if out is None:
            print(text)
            return
        with new_file(out) as draft:
            draft.write_text(text + "\n", encoding="utf-8")


@app.command("import")
def import_(file: Path, memory: MemoryFile = ROBOT_MEMORY) -> None:
    """Make an exported library the latest version. The memory file is made if it is missing."""
    with clear_errors():
        from evolife.skills.checking import read_library

        library = read_library(file)
    with _shelf(memory, edit=True, create=True) as shelf:
        version = shelf.keep(library, plain(f"Imported from {file.name}."))
        print(f"Version {version} has its {len(library.cards)} cards.")


@app.command()
def learn(
    traces: Annotated[
        list[Path] | None, Argument(help="Folders of traces. By default, ~/.evolife/traces.")
    ] = None,
    memory: MemoryFile = ROBOT_MEMORY,
    learner_model: options.LearnerModel = None,
    learner_base_url: options.LearnerBaseUrl = None,
    batch: Batch = 10,
    validation: options.Validation = 30,
    episodes: Annotated[Path | None, Option(help="Validate on these episodes instead.")] = None,
    planner: options.Planner = options.PlannerName.builtin,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    seed: Seed = 0,
    jobs: Jobs = CORES,
) -> None:
    """Propose edits from traces, and adopt them if the planner does no worse in the simulator."""
    with clear_errors(), tempfile.TemporaryDirectory(prefix="evolife-") as folder:
        from evolife.cli.learning import learn_from, learner_for

        common = Common(Path(folder), seed, jobs, planner=planner, model=model, base_url=base_url)
        learner = learner_for(learner_model, learner_base_url)
        paths = traces or [Path("~/.evolife/traces")]
        learn_from(paths, memory, learner, batch, episodes or validation, common)
