"""The API's refusals, and the failure to load a model."""

from typing import Any

from .conversation import Endpoint

_TYPES = {401: "authentication_error", 500: "api_error", 503: "api_error"}


class LoadError(Exception):
    """A model's files cannot be fetched or read."""


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status, self.message = status, message

    def body(self, endpoint: Endpoint | None) -> dict[str, Any]:
        error = {"error": {"type": _TYPES.get(self.status, "invalid_request_error"), "message": self.message}}
        anthropic = endpoint == "count_tokens" and self.status in (400, 503)
        return {"type": "error", **error} if anthropic else error


def wrong_fields(detail: str) -> ApiError:
    return ApiError(422, f"Failed to deserialize the JSON body into the target type: {detail}")


def refused_by_template(reason: object) -> ApiError:
    printable = str(reason)[:1000].encode(errors="backslashreplace").decode()
    return ApiError(400, f"the model's chat template refuses this conversation: {printable}")


def unavailable() -> ApiError:
    return ApiError(503, "token counting is temporarily unavailable for this model")
