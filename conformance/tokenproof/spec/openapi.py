"""An OpenAPI 3.1 description, built from the schemas and the table of errors."""

from typing import Any

from .. import __version__
from ..http.exchange import PATHS
from ..schemas import Json, schemas
from .api import Profile, api, matches

_BODIES = {"tokenize": "tokenize", "count_tokens": "count-tokens"}
_ONLY_ON = {"no-input": "tokenize", "text-too-long": "tokenize", "missing-model": "count_tokens"}
_COMPONENTS = [f"{stem}-{part}" for stem in _BODIES.values() for part in ("request", "reply")]
_COMPONENTS += ["openai-error", "anthropic-error", "model-list"]


def openapi(model_ids: list[str], profile: Profile) -> Json:
    components = {name: _relinked(schemas()[name], name) for name in _COMPONENTS}
    for stem in _BODIES.values():
        components[f"{stem}-request"]["properties"]["model"] |= {
            "enum": model_ids,
            "description": "In any letter case.",
        }
    models = {"200": _response("The models, each with its endpoints.", "model-list")}
    models["401"] = _response("The key is missing or wrong.", "openai-error")
    paths = {PATHS[endpoint]: {"post": _operation(endpoint)} for endpoint in profile.endpoints}
    if matches("models.listed", profile.rules):
        paths[PATHS["models"]] = {"get": {"operationId": "models", "responses": models}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Token counting", "version": __version__},
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "apiKey": {"type": "apiKey", "in": "header", "name": "x-api-key"},
            },
        },
    }


def _content(schema: str) -> Json:
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{schema}"}}}


def _response(description: str, schema: str) -> Json:
    return {"description": description, "content": _content(schema)}


def _operation(endpoint: str) -> Json:
    responses = {"200": _response("The count.", f"{_BODIES[endpoint]}-reply")}
    errors = [error for name, error in api().errors.items() if _ONLY_ON.get(name, endpoint) == endpoint]
    for status in sorted({error.status for error in errors}):
        own = [error for error in errors if error.status == status]
        texts = filter(None, (error.message or error.starts or error.contains for error in own))
        messages = " / ".join(text.format(endpoint=endpoint, model="MODEL") for text in texts)
        shape = "anthropic-error" if endpoint == "count_tokens" and own[0].anthropic else "openai-error"
        responses[str(status)] = _response(f"{own[0].type}: {messages}".rstrip(": "), shape)
    operation = {
        "operationId": endpoint,
        "requestBody": {"required": True, "content": _content(f"{_BODIES[endpoint]}-request")},
    }
    keys: Json = {"security": [{"bearer": []}, {"apiKey": []}]} if endpoint == "count_tokens" else {}
    return {**operation, **keys, "responses": responses}


def _relinked(value: Any, name: str) -> Any:
    if isinstance(value, list):
        return [_relinked(item, name) for item in value]
    if not isinstance(value, dict):
        return value
    relinked = {key: _relinked(item, name) for key, item in value.items() if key != "$schema"}
    if "$ref" in value:
        file, _, pointer = value["$ref"].partition("#")
        relinked["$ref"] = f"#/components/schemas/{file.removesuffix('.json') or name}{pointer}"
    return relinked
