"""A typed function as a tool: its docstring describes it, and its arguments give its schema."""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, create_model

from evolife.agent.results import Result
from evolife.agent.workspace import Workspace
from evolife.errors import Failure
from evolife.validation import Strict, explain


def _id(letter: str, description: str) -> Any:
    def tidy(value: object) -> str:
        text = str(value).strip().upper()
        return letter + text if text.isdecimal() else text

    pattern = rf"^{letter}[0-9]{{1,9}}$"
    return Field(pattern=pattern, description=description), BeforeValidator(tidy)


CandidateId = Annotated[str, *_id("C", "A candidate's id, such as C3.")]
ObjectId = Annotated[str, *_id("O", "An object's id, such as O12.")]
PictureId = Annotated[str, *_id("V", "A picture's id, such as V4.")]
PlaceId = Annotated[str, *_id("P", "A place's id, such as P2.")]
SceneId = Annotated[str, *_id("S", "A scene's id, such as S7.")]
PixelBox = Annotated[list[float], Field(min_length=4, max_length=4)]
Pixel = Annotated[list[float], Field(min_length=2, max_length=2)]


def number(handle: str) -> int:
    return int(handle[1:])


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Result]
    description: str
    arguments: type[BaseModel]

    @classmethod
    def of(cls, function: Callable[..., Result]) -> "Tool":
        _workspace, *parameters = inspect.signature(function, eval_str=True).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        description = " ".join((function.__doc__ or "").split())
        return cls(
            function, description, create_model(function.__name__, __base__=Strict, **fields)
        )

    def __call__(self, work: Workspace, arguments: Mapping[str, Any]) -> Result:
        try:
            json.dumps(arguments, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise Failure("invalid", "Bad arguments: they hold half of a character.") from None
        try:
            checked = self.arguments.model_validate(arguments)
        except ValidationError as error:
            raise Failure("invalid", f"Bad arguments: {explain(error)}.") from None
        return self.function(work, **dict(checked))
