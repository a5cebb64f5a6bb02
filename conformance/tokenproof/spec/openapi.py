"""An OpenAPI 3.1 description, built from the schemas and the table of errors."""

from collections.abc import Sequence
from typing import Any

from ..errors import SetupError
from ..routes import MODEL_LIST, Route, provider_routes
from ..schemas import Json, schemas
from ..version import __version__
from .api import api, matches
from .profiles import Profile

_ONLY_IN_FORMAT = {"no-input": "chat", "text-too-long": "chat", "missing-model": "messages"}


def openapi(model_ids: Sequence[str], profile: Profile) -> Json:
    if others := [route.path for route in profile.routes if not route.schemas]:
        raise SetupError(f"only the provider's routes have an OpenAPI description, and {others[0]} is not one")
    stems = [route.schemas for route in provider_routes().values() if route.schemas]
    names = [f"{stem}-{part}" for stem in stems for part in ("request", "reply")]
    components = {
        name: _relinked(schemas()[name], name) for name in (*names, "openai-error", "anthropic-error", "model-list")
    }
    for stem in stems:
        components[f"{stem}-request"]["properties"]["model"] |= {
            "enum": list(model_ids),
            "description": "In any letter case.",
        }
    models = {"200": _response("The models, each with its endpoints.", "model-list")}
    models["401"] = _response("The key is missing or wrong.", "openai-error")
    paths = {route.path: {"post": _operation(route)} for route in profile.routes}
    if matches("models.listed", profile.rules):
        paths[provider_routes()[MODEL_LIST].path] = {"get": {"operationId": "models", "responses": models}}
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


def _operation(route: Route) -> Json:
    responses = {"200": _response("The count.", f"{route.schemas}-reply")}
    errors = [error for name, error in api().errors.items() if _ONLY_IN_FORMAT.get(name, route.format) == route.format]
    for status in sorted({error.status for error in errors}):
        own = [error for error in errors if error.status == status]
        texts = filter(None, (error.message or error.starts or error.contains for error in own))
        messages = " / ".join(text.format(endpoint=route.endpoint, model="MODEL") for text in texts)
        shape = "anthropic-error" if route.is_anthropic and own[0].anthropic else "openai-error"
        responses[str(status)] = _response(f"{own[0].type}: {messages}".rstrip(": "), shape)
    operation = {
        "operationId": route.name,
        "requestBody": {"required": True, "content": _content(f"{route.schemas}-request")},
    }
    keys: Json = {"security": [{"bearer": []}, {"apiKey": []}]} if route.is_anthropic else {}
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
