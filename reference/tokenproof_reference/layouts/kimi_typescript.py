"""Kimi-K2.6's tool list: each function's JSON Schema as a TypeScript type."""

from typing import Any

from ..conversation import Json
from .printing import joined, to_json

_INDENT = "  "
_NUMBER_BOUNDS = ("maximum", "minimum")
_NOTED_KEYWORDS = {
    "string": ("maxLength", "minLength", "pattern"),
    "number": _NUMBER_BOUNDS,
    "integer": _NUMBER_BOUNDS,
    "array": ("maxItems", "minItems"),
}
_UNION_MEMBERS = {"integer": "number", "object": "{}", "array": "Array<any>"} | {
    name: name for name in ("string", "number", "boolean", "null")
}
_ENUM_TYPES: dict[str, Any] = {"string": str, "number": (int, float), "integer": int, "boolean": bool}


def sorted_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: sorted_keys(value[key]) for key in sorted(value)}
    return [sorted_keys(item) for item in value] if isinstance(value, list) else value


def typescript_tools(tools: list[Json]) -> str | None:
    """None if a schema has no TypeScript form: the template then prints all tools as JSON, as it does for Moonshot."""
    try:
        functions = "\n".join(_Function(tool["function"]).declaration() for tool in tools)
    except ValueError, LookupError, TypeError, AttributeError:
        return None
    return f"# Tools\n\n## functions\nnamespace functions {{\n{functions}\n}}\n"


def _comment(text: str | None, indent: str = "") -> str:
    return joined(f"{indent}// {line}\n" if line else "\n" for line in text.split("\n")) if text else ""


def _braces(fields: list[str], indent: str) -> str:
    return "{\n" + joined(fields, ",\n") + f"\n{indent}}}" if fields else "{}"


class _Function:
    def __init__(self, function: Json) -> None:
        self.function = function
        self.definitions: Json = {}
        self.recursive = False

    def declaration(self) -> str:
        schema = self.function.get("parameters") or {}
        argument = self._object(schema, "")
        interfaces = []
        if self.recursive:
            argument = "parameters"
            fields = self._fields(schema, _INDENT)
            interfaces.append(f"interface parameters {_braces(list(fields.values()), '')}\n")
        for name, definition in list(self.definitions.items()):
            interfaces.append(
                f"{_comment(definition.get('description'))}interface {name} {self._type(definition, '')}\n"
            )
        summary = _comment(self.function.get("description"))
        return f"{''.join(interfaces)}{summary}type {self.function['name']} = (_: {argument}) => any;"

    def _type(self, schema: Any, indent: str) -> str:
        match schema:
            case bool():
                return "any" if schema else "null"
            case {"$ref": "#"}:
                self.recursive = True
                return "parameters"
            case {"$ref": reference}:
                name: str = reference.rpartition("/")[2]
                if not reference.startswith("#/$defs/") or name not in self.definitions:
                    raise LookupError(reference)
                return name
            case {"anyOf": members}:
                return " | ".join(self._type(member, indent) for member in members)
            case {"enum": values}:
                _check_enum(values, schema.get("type", "any"))
                return " | ".join(f'"{value}"' if isinstance(value, str) else str(value) for value in values)
            case {"type": list(names)}:
                return " | ".join(_UNION_MEMBERS[name] for name in names)
            case {"type": "object"}:
                return self._object(schema, indent)
            case {"type": "array"}:
                item, inner = schema.get("items") or {}, indent + _INDENT
                if notes := _notes(item, inner):
                    return f"Array<\n{notes}{inner}{self._type(item, inner)}\n{indent}>"
                return f"Array<{self._type(item, indent)}>"
            case {"type": scalar}:
                return "number" if scalar == "integer" else str(scalar)
            case _ if schema == {}:
                return "any"
        raise ValueError(schema)

    def _object(self, schema: Json, indent: str) -> str:
        self.definitions |= schema.get("$defs") or {}
        inner = indent + _INDENT
        fields = [text for _, text in sorted(self._fields(schema, inner).items())]
        if (others := schema.get("additionalProperties")) is not None:
            fields.append(f"{inner}[k: string]: {'never' if others is False else self._type(others, inner)}")
        return _braces(fields, indent)

    def _fields(self, schema: Json, indent: str) -> dict[tuple[bool, str], str]:
        """Each property's text, under a key that sorts the required ones first."""
        required, fields = set(schema.get("required", ())), {}
        for name, field in schema.get("properties", {}).items():
            text, optional = _notes(field, indent), name not in required
            if isinstance(field, dict) and (default := field.get("default")) is not None:
                text += f"{indent}// Default: {default if isinstance(default, int | float) else to_json(default)}\n"
            fields[optional, name] = f"{text}{indent}{name}{'?' * optional}: {self._type(field, indent)}"
        return fields


def _notes(schema: Any, indent: str) -> str:
    if isinstance(schema, bool):
        return ""
    simple = isinstance(schema.get("type"), str) and not schema.keys() & {"$ref", "anyOf", "enum"}
    keywords = _NOTED_KEYWORDS.get(schema["type"], ()) if simple else ()
    bounds = ", ".join(f"{keyword}: {schema[keyword]}" for keyword in keywords if keyword in schema)
    return _comment(schema.get("description"), indent) + (f"{indent}// {bounds}\n" if bounds else "")


def _check_enum(values: list[Any], declared: str | list[str]) -> None:
    if isinstance(declared, list):
        (declared,) = [name for name in declared if name != "null"] or declared
    if not all(value is None or isinstance(value, _ENUM_TYPES.get(declared, object)) for value in values):
        raise ValueError(values)
