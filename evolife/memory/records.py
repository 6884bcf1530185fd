"""What memory takes and hands out. Poses are in today's map frame, and times are Unix times."""

from dataclasses import dataclass, field
from typing import Literal

from evolife.geometry import Array, Pose
from evolife.perception.objects import Body
from evolife.perception.spotting import Embedding

START = "start"  # the place where the latest task began
PERSON = "person"
LOCATIONS = ("in", "on", "near")  # the relations that say where something is
# Of a thing's label: worth going to, enough to stop at, and enough to ask nobody.
PLAUSIBLE, BELIEVED, SURE = 0.48, 0.62, 0.78
VOUCHED_FOR = 0.9  # only by a model's or a person's word
Store = Literal["all", "places", "objects", "facts", "scenes", "events"]
EventKind = Literal[
    "task", "action", "dialogue", "told", "correction", "missing", "blocked", "cleared", "glass"
]


@dataclass(frozen=True)
class Exchange:
    question: str
    answer: str


@dataclass(frozen=True)
class Place:
    id: int
    label: str
    description: str
    pose: Pose
    seen_at: float
    thing_id: int  # the object that it names, or 0
    dialogue: list[Exchange]
    certainty: float


@dataclass(frozen=True)
class Thing:
    id: int
    label: str
    body: Body
    seen_at: float
    certainty: float = 1.0  # that it is still there
    where: str = ""  # as in "on desk, in Study"
    confidence: float = 1.0  # that it is what its label says, by the votes of its sightings


@dataclass(frozen=True)
class Fact:
    """What someone said: ("mug", "in", "kitchen"), or ("mug", "colour", "red")."""

    subject: str
    relation: str
    value: str
    thing_id: int = 0  # the object that it is about, if that is known
    id: int = 0
    told_at: float = 0.0
    certainty: float = 0.0


@dataclass(frozen=True)
class Scene:
    id: int
    caption: str
    objects: list[str]
    pose: Pose
    seen_at: float
    certainty: float
    where: str
    likeness: float = 0.0  # the cosine to a query's embedding, if that is what found it


@dataclass(frozen=True)
class Event:
    kind: EventKind
    subject: str  # the place or thing that it is about
    detail: str  # a task's text, a tool, a question or a relation
    outcome: str  # a status, an answer or a value
    pose: Pose
    thing_id: int = 0
    id: int = 0
    at: float = 0.0


@dataclass(frozen=True)
class Rule:
    """What repeated corrections say of all things that go by the word `about`."""

    id: int
    about: str
    relation: str
    value: str
    cites: list[int]  # events
    learned_at: float
    certainty: float


@dataclass(frozen=True)
class Query:
    text: str = ""  # empty for the newest
    store: Store = "all"
    room: str = ""  # the name of a place
    since: float = 0.0
    limit: int = 10  # from each store
    like: Embedding = Embedding()


@dataclass(frozen=True, eq=False)
class Zone:
    name: str
    outline: Array
    kind: Literal["keep_out", "private"]


@dataclass(frozen=True)
class Recollection:
    now: float  # on memory's clock, which may not be the caller's
    recognised: bool = False  # the robot knows which saved site it is in
    elsewhere: bool = False  # a site that is not recognised holds a match
    zones_unplaced: bool = False  # it keeps off all floor where a keep-out zone may lie
    meant: str = ""  # a saved name that means the same as the query
    places: list[Place] = field(default_factory=list)
    things: list[Thing] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    scenes: list[Scene] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


CURRENT = -1  # in place of the number of the library's latest version
SkillEnding = Literal["done", "handed_back", "failed"]


@dataclass(frozen=True)
class SkillVersion:
    number: int = 0
    at: float = 0.0
    note: str = ""
    cards: str = ""  # the library, as JSON


@dataclass(frozen=True)
class SkillUses:
    name: str
    done: int = 0
    handed_back: int = 0
    failed: int = 0


@dataclass(frozen=True)
class SkillLog:
    versions: list[SkillVersion]  # without their cards
    uses: list[SkillUses]
