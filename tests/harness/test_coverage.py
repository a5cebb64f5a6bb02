"""Every part of the request schemas, and every keyword of JSON Schema, is in some case's valid request."""

import json
from functools import cache

import pytest
from jsonschema import Draft202012Validator
from jsonschema_specifications import REGISTRY

from support.suite import ROOT
from tokenproof.routes import provider_routes
from tokenproof.spec.cases import bundled_cases
from tokenproof.spec.expansion import sample

SCHEMAS = {"tokenize": "tokenize-request.json", "count_tokens": "count-tokens-request.json"}
IS_TYPE = Draft202012Validator.TYPE_CHECKER.is_type
SCHEMA_MAPS = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
PLAIN_VALUES = {"const", "enum", "default", "examples", "$vocabulary", "dependentRequired"}


@cache
def valid_bodies():
    bodies = {endpoint: [] for endpoint in SCHEMAS}
    for case in bundled_cases():
        if case.requests and not {"large", "paid"} & set(case.tags):
            for endpoint in SCHEMAS.keys() if case.endpoint == "both" else SCHEMAS.keys() & {case.endpoint}:
                expanded = sample(case, provider_routes()[endpoint])
                for request in map(expanded.requests.get, expanded.valid):
                    bodies[request.endpoint].append(request.value)
    return bodies


def request_schema(endpoint):
    return json.loads((ROOT / "schemas" / SCHEMAS[endpoint]).read_text("utf-8"))


def types(schema):
    named = schema.get("type", [])
    return [named] if isinstance(named, str) else named


def values(schema):
    return [*schema.get("enum", ()), *schema.get("examples", ())]


def parts(schema, place="#"):
    """Each field, each of its types and listed values, and each branch of a condition."""
    yield place
    yield from (f"{place} as {name}" for name in types(schema))
    yield from (f"{place} = {value}" for value in values(schema))
    for keyword in "properties", "$defs":
        for name, inner in schema.get(keyword, {}).items():
            yield from parts(inner, f"{place}/{keyword}/{name}")
    for number, inner in enumerate(schema.get("allOf", ())):
        yield from parts(inner, f"{place}/allOf/{number}")
    for keyword in schema.keys() & {"items", "then", "else"}:
        yield from parts(schema[keyword], f"{place}/{keyword}")


def parts_used(value, schema, root, place="#"):
    yield place
    yield from (f"{place} as {name}" for name in types(schema) if IS_TYPE(value, name))
    if value in values(schema):
        yield f"{place} = {value}"
    if reference := schema.get("$ref"):
        yield from parts_used(value, root["$defs"][reference.removeprefix("#/$defs/")], root, reference)
    for number, inner in enumerate(schema.get("allOf", ())):
        yield from parts_used(value, inner, root, f"{place}/allOf/{number}")
    if "if" in schema:
        holds = all(value[name] == field["const"] for name, field in schema["if"]["properties"].items())
        if (branch := "then" if holds else "else") in schema:
            yield from parts_used(value, schema[branch], root, f"{place}/{branch}")
    if isinstance(value, dict):
        for name in value.keys() & schema.get("properties", {}).keys():
            yield from parts_used(value[name], schema["properties"][name], root, f"{place}/properties/{name}")
    if isinstance(value, list) and "items" in schema:
        for item in value:
            yield from parts_used(item, schema["items"], root, f"{place}/items")


def parts_without_a_case(schema, bodies):
    used = {part for body in bodies for part in parts_used(body, schema, schema)}
    return sorted(set(parts(schema)) - used)


def keywords_used(schema):
    """A property that is named like a keyword does not count."""
    if isinstance(schema, list):
        for member in schema:
            yield from keywords_used(member)
    elif isinstance(schema, dict):
        for keyword, value in schema.items():
            yield keyword
            if keyword not in PLAIN_VALUES:
                yield from keywords_used(list(value.values()) if keyword in SCHEMA_MAPS else value)


def keywords_of_2020_12():
    vocabularies = [uri for uri in REGISTRY if uri.startswith("https://json-schema.org/draft/2020-12/meta/")]
    return {keyword for uri in vocabularies for keyword in REGISTRY.contents(uri)["properties"]}


@pytest.mark.parametrize("endpoint", SCHEMAS)
def test_every_part_of_the_request_schema_has_a_case(endpoint):
    assert parts_without_a_case(request_schema(endpoint), valid_bodies()[endpoint]) == []


def test_a_part_without_a_case_is_named():
    schema = request_schema("tokenize")
    schema["$defs"]["message"]["properties"]["role"]["enum"].append("narrator")
    schema["$defs"]["call"]["properties"]["id"]["type"] = ["string", "integer"]
    schema["properties"]["colour"] = {}
    assert parts_without_a_case(schema, valid_bodies()["tokenize"]) == [
        "#/$defs/call/properties/id as integer",
        "#/$defs/message/properties/role = narrator",
        "#/properties/colour",
    ]


@pytest.mark.parametrize("endpoint", SCHEMAS)
def test_every_keyword_of_json_schema_has_a_case(endpoint):
    tools = [tool for body in valid_bodies()[endpoint] for tool in body.get("tools") or ()]
    schemas = [tool.get("input_schema") or tool.get("function", {}).get("parameters") for tool in tools]
    keywords = keywords_of_2020_12()
    assert {"$ref", "prefixItems", "contentSchema"} <= keywords
    assert keywords - set(keywords_used(schemas)) == set()
