"""The counter as an ASGI application."""

import asyncio
import hmac
import logging
import time
from concurrent.futures import Future
from functools import partial

import msgspec

from .conversation import Endpoint, Json
from .counter import Counter
from .errors import ApiError, LoadError, unavailable
from .lanes import Lanes, SlowTemplate, at_once
from .layouts.clock import Interrupted
from .model import Model
from .upload import ClientLeft, Receive, Send, Upload

PATHS: dict[str, Endpoint] = {"/v1/tokenize": "tokenize", "/v1/messages/count_tokens": "count_tokens"}
LOAD_WAIT_SECONDS = 20
LOG_AGAIN_SECONDS = 60
log = logging.getLogger("tokenproof_reference")


class _StillLoading(Exception):
    def __init__(self, model_id: str, load: Future[Model]) -> None:
        self.model_id, self.load = model_id, load


class App:
    def __init__(self, counter: Counter, api_key: str) -> None:
        if not api_key:
            raise ValueError("the server needs an API key")
        self.counter, self._key = counter, api_key.encode()
        self._lanes = Lanes()
        self._logged: set[str] = set()
        self._log_again_at = 0.0

    async def __call__(self, scope: Json, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        headers = dict(scope["headers"])
        endpoint = PATHS.get(scope["path"])
        upload = Upload(headers, receive)
        try:
            status, reply = 200, await self._route(scope, endpoint, headers, upload)
        except ApiError as error:
            status, reply = error.status, error.body(endpoint)
        except (LoadError, OSError) as error:  # OSError: no room for the body's temporary file
            self._log_once(str(error))
            status, reply = 503, unavailable().body(endpoint)
        except ClientLeft:
            return
        finally:
            upload.close()
        body = msgspec.json.encode(reply)
        reply_headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        if status == 405:
            reply_headers.append((b"allow", b"POST" if endpoint else b"GET"))
        if unread := upload.unread:
            reply_headers.append((b"connection", b"close"))
        await send({"type": "http.response.start", "status": status, "headers": reply_headers})
        await send({"type": "http.response.body", "body": body, "more_body": unread})
        if unread:
            await upload.discard()
            await send({"type": "http.response.body"})

    def _log_once(self, cause: str) -> None:
        if time.monotonic() >= self._log_again_at:
            self._logged, self._log_again_at = set(), time.monotonic() + LOG_AGAIN_SECONDS
        gist = cause[:100]  # the hub's errors go on to give an id that is new each time
        if gist not in self._logged:
            self._logged.add(gist)
            log.warning("503: %s", cause)

    async def _route(self, scope: Json, endpoint: Endpoint | None, headers: dict[bytes, bytes], upload: Upload) -> Json:
        if endpoint is None and scope["path"] != "/v1/models":
            raise ApiError(404, "no such path")
        if scope["method"] != (method := "POST" if endpoint else "GET"):
            raise ApiError(405, f"use {method}")
        if endpoint is None:
            self.authenticate(headers)
            return self.model_list()
        self._admit(headers)
        await upload.receive()
        try:
            return await self._count(endpoint, upload)
        except _StillLoading as waiting:
            # Waiting here, not in a lane, lets the other models count meanwhile.
            try:
                await asyncio.wait_for(asyncio.wrap_future(waiting.load), LOAD_WAIT_SECONDS)
            except TimeoutError:
                raise LoadError(f"{waiting.model_id} is still loading") from None
            return await self._count(endpoint, upload)

    def count_at_once(self, endpoint: Endpoint, headers: dict[bytes, bytes], body: bytes) -> bytes | None:
        """The reply to a small POST that has arrived whole. None if it gets no count, or must wait for one."""
        try:
            self._admit(headers)
            return msgspec.json.encode(at_once(partial(self.answer, endpoint), body))
        except Exception:  # the usual way meets it again, and answers for it
            return None

    def _admit(self, headers: dict[bytes, bytes]) -> None:
        self.authenticate(headers)
        self.check_media_type(headers)
        self.check_encoding(headers)

    def authenticate(self, headers: dict[bytes, bytes]) -> None:
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        bearer, header = token.strip() if scheme.lower() == b"bearer" else b"", headers.get(b"x-api-key", b"")
        if not (hmac.compare_digest(bearer, self._key) or hmac.compare_digest(header, self._key)):
            raise ApiError(401, "Invalid API key" if bearer or header else "Missing authentication")

    def check_media_type(self, headers: dict[bytes, bytes]) -> None:
        kind = headers.get(b"content-type", b"").partition(b";")[0].strip().lower()
        if kind != b"application/json" and not (kind.startswith(b"application/") and kind.endswith(b"+json")):
            raise ApiError(415, "Expected request with `Content-Type: application/json`")

    def check_encoding(self, headers: dict[bytes, bytes]) -> None:
        encoding = headers.get(b"content-encoding", b"").strip().lower()
        if encoding not in (b"", b"identity", b"utf-8", b"utf8"):  # some clients mistake it for the charset
            name = encoding[:100].decode("latin-1")
            raise ApiError(400, f"`Content-Encoding: {name}` is not supported: send the body uncompressed")

    def model_list(self) -> Json:
        entries = [{"id": name, "object": "model", "endpoints": list(PATHS)} for name in self.counter.catalog.ids]
        return {"object": "list", "data": entries}

    async def _count(self, endpoint: Endpoint, upload: Upload) -> Json:
        return await self._lanes.run(partial(self.answer, endpoint), upload)

    def answer(self, endpoint: Endpoint, body: bytes) -> Json:
        request = self.counter.parse(endpoint, body)
        model_id = self.counter.resolve(request)
        load = self.counter.catalog.load(model_id)
        if not load.done():
            raise _StillLoading(model_id, load)
        self._lanes.expect_slow(model_id)
        try:
            count = self.counter.count(request, load.result())
        except Interrupted:
            raise SlowTemplate(model_id) from None
        return {"model": model_id, "tokens": count} if endpoint == "tokenize" else {"input_tokens": count}
