"""Tools as a model is told of them. Limits are left out for brevity: a bad call is told its own."""

import json
from collections.abc import Mapping
from typing import Any

from evolife.agent.tools.tool import Tool

Schema = dict[str, Any]
KEPT = ("type", "description", "enum", "items", "properties", "required")


def inlined(tool: Tool) -> Schema:
    """With no references and no nulls, which some servers refuse."""
    root = tool.arguments.model_json_schema()

    def resolve(schema: Schema) -> Schema:
        inner = root["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
        inner = resolve(schema["anyOf"][0]) if "anyOf" in schema else inner
        own = {k: v for k, v in schema.items() if k not in ("$defs", "$ref", "anyOf", "title")}
        return _within(inner | own, resolve)

    return resolve(root)


def brief(schema: Schema) -> Schema:
    return _within({key: schema[key] for key in KEPT if key in schema}, brief)


def _within(schema: Schema, change: Any) -> Schema:
    if "items" in schema:
        schema["items"] = change(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: change(one) for name, one in schema["properties"].items()}
    return schema


def described(tools: Mapping[str, Tool]) -> list[Schema]:
    """For clients, with every limit."""
    return [
        {"name": name, "description": tool.description, "schema": inlined(tool)}
        for name, tool in tools.items()
    ]


def functions(tools: Mapping[str, Tool]) -> list[Schema]:
    """For the request's `tools`."""
    listed = []
    for name, tool in tools.items():
        parameters = brief(inlined(tool))
        parameters["properties"] = {"reason": {"type": "string"}, **parameters["properties"]}
        function = {"name": name, "description": tool.description, "parameters": parameters}
        listed.append({"type": "function", "function": function})
    return listed


def reply_schema(tools: Mapping[str, Tool]) -> Schema:
    """For `response_format`. It steers decoding, and is not shown to the model."""

    def record(**properties: Schema) -> Schema:
        closed = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties, **closed}

    calls = [record(tool={"enum": [name]}, arguments=inlined(tool)) for name, tool in tools.items()]
    return record(reason={"type": "string", "maxLength": 200}, call={"anyOf": calls})


def manual(tools: Mapping[str, Tool]) -> str:
    """For the system prompt."""
    lines = []
    for name, tool in tools.items():
        lines.append(f"- {name}({signature(inlined(tool))}): {tool.description}")
    return "\n".join(lines)


def signature(schema: Schema, explained: bool = True) -> str:
    return ", ".join(
        f"{name}{'' if name in schema.get('required', ()) else '?'}: {_kind(one)}"
        + (f" /* {one['description']} */" if explained and "description" in one else "")
        for name, one in schema["properties"].items()
    )


def _kind(schema: Schema) -> str:
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    if "properties" in schema:
        return f"{{{signature(schema)}}}"
    return f"[{_kind(schema['items'])}]" if "items" in schema else schema.get("type", "any")
