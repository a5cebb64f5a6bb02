"""An ASGI request and reply, in a form that is short to edit."""

import json
from dataclasses import dataclass, field

from tokenproof_reference.app import PATHS


class Call:
    def __init__(self, scope, receive):
        self._scope, self.receive = scope, receive
        self.path, self.query, self.headers = scope["path"], scope["query_string"], dict(scope["headers"])

    @property
    def scope(self):
        return {**self._scope, "path": self.path, "headers": list(self.headers.items())}

    @property
    def endpoint(self):
        return PATHS.get(self.path)

    @property
    def length(self):
        """The declared length: 0 for a chunked body."""
        return int(self.headers.get(b"content-length", 0))

    async def read(self):
        """The whole body, which can then be received once more."""
        chunks, more = [], True
        while more:
            message = await self.receive()
            chunks.append(message.get("body", b""))
            more = message.get("more_body", False)
        body = b"".join(chunks)

        async def again():
            return {"type": "http.request", "body": body}

        self.receive = again
        return body


@dataclass
class Reply:
    status: int
    body: object  # a JSON value, or bytes to send as they are
    headers: dict = field(default_factory=lambda: {b"content-type": b"application/json"})
    chunked: bool = False

    @classmethod
    def refusing(cls, call, error):
        return cls(error.status, error.body(call.endpoint))

    @property
    def count(self):
        return self.body[self._count_field]

    @count.setter
    def count(self, value):
        self.body[self._count_field] = value

    @property
    def _count_field(self):
        return "tokens" if "tokens" in self.body else "input_tokens"

    def encoded(self):
        return self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()

    async def send(self, send, more_body=False):
        body = self.encoded()
        headers = self.headers if self.chunked else {b"content-length": b"%d" % len(body), **self.headers}
        await send({"type": "http.response.start", "status": self.status, "headers": list(headers.items())})
        await send({"type": "http.response.body", "body": body, "more_body": more_body})
