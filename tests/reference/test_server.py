"""The server beside broken models and badly behaved clients."""

import gzip
import json
import re
import socket
import subprocess
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from support.peer_bodies import CT, TK, USER, chat, image_part, model_folder, tool, user
from tokenproof_reference import ApiError, Catalog, Counter, app, catalog, upload

ONE_TOKEN = {"model": "demo-chatml", "text": "a"}
HEAD = b"POST /v1/tokenize HTTP/1.1\r\nhost: here\r\nx-api-key: key\r\ncontent-type: application/json\r\n"


def connect(client, data=b""):
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=10)
    connection.sendall(data)
    return connection


def until_closed(connection):
    with connection, connection.makefile("rb") as stream, suppress(ConnectionResetError):
        return stream.read()
    return b""


def test_a_broken_model_gets_503_is_logged_once_and_recovers(serve, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(catalog, "RETRY_SECONDS", 0)
    client = serve(Counter(Catalog({"mine": str(tmp_path)})))
    error = {"type": "api_error", "message": "token counting is temporarily unavailable for this model"}
    for path, expected in [(TK, {"error": error}), (CT, {"type": "error", "error": error})] * 10:
        reply = client.post(path, json=chat(USER, model="mine"))
        assert (reply.status_code, reply.json()) == (503, expected)
    (line,) = caplog.messages
    assert "cannot load mine" in line
    assert "holds no tokenizer.json" in line
    model_folder(tmp_path)
    assert client.post(TK, json={**ONE_TOKEN, "model": "mine"}).json()["tokens"] == 1


def test_a_load_that_panics_gets_503(serve):
    class Panicking(Catalog):
        def build(self, model_id):
            raise BaseException("panic")

    assert serve(Counter(Panicking())).post(TK, json=ONE_TOKEN).status_code == 503


def test_a_slow_load_delays_no_other_model(serve, monkeypatch):
    started, release = threading.Event(), threading.Event()

    class Slow(Catalog):
        def build(self, model_id):
            if model_id == "demo-tagged":
                started.set()
                release.wait(20)
            return super().build(model_id)

    client, large = serve(Counter(Slow())), {**ONE_TOKEN, "padding": " " * 500_000}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.post, TK, json={**large, "model": "demo-tagged"})
        started.wait(20)
        assert [client.post(TK, json=body).json()["tokens"] for body in (ONE_TOKEN, large)] == [1, 1]
        monkeypatch.setattr(app, "LOAD_WAIT_SECONDS", 0.01)
        assert client.post(TK, json={**ONE_TOKEN, "model": "demo-tagged"}).status_code == 503
        assert not waiting.done()
        release.set()
        assert waiting.result().status_code == 200


def test_a_huge_count_delays_no_smaller_one_and_none_is_made_for_a_client_that_left(serve, demo):
    started, release, counted = threading.Event(), threading.Event(), []

    class Held(Counter):
        def count(self, request, model):
            counted.append(request.input)
            if request.input == "held":
                started.set()
                release.wait(20)
            return super().count(request, model)

    def huge(text):
        return {**ONE_TOKEN, "text": text, "padding": " " * 6_000_000}

    client = serve(Held(demo.catalog))
    with ThreadPoolExecutor() as pool:
        held = pool.submit(client.post, TK, json=huge("held"))
        started.wait(20)
        for padding in 0, 500_000:
            assert client.post(TK, json={**ONE_TOKEN, "padding": " " * padding}).json()["tokens"] == 1
        body = json.dumps(huge("left")).encode()
        with connect(client, HEAD + b"content-length: %d\r\n\r\n%b" % (len(body), body)) as leaving:
            time.sleep(0.2)
            leaving.shutdown(socket.SHUT_WR)
            assert until_closed(leaving) == b""
        assert client.post(TK, json=ONE_TOKEN).status_code == 200
        assert not held.done()
        release.set()
    assert client.post(TK, json=huge("last")).status_code == 200
    assert "left" not in counted


def test_no_url_is_fetched(twelve):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a"
        source = {"type": "url", "url": url}
        blocks = {"type": "image", "source": source}, {"type": "document", "source": source}
        schemas = [{"type": "object", "properties": {"a": {"$ref": url}}}, {"type": "object", "$schema": url}]
        for model in twelve.catalog.ids:
            plain = twelve.tokenize(chat(USER, model=model))
            assert twelve.tokenize(chat(user("Hi", image_part(url)), model=model)) == plain + 1024
            assert twelve.count_tokens(chat(user("Hi", *blocks), model=model)) == plain + 1024
            for schema in schemas:
                for strict in False, True:
                    with suppress(ApiError):  # DeepSeek refuses what it cannot resolve
                        twelve.tokenize(chat(USER, tools=[tool(parameters=schema, strict=strict)], model=model))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("sent", [b"", b"\r\n", HEAD, HEAD + b"content-length: 0\r\n\r\n" + HEAD])
def test_a_client_that_stalls_in_the_head_is_dropped(serve, demo, sent):
    answer = until_closed(connect(serve(demo, timeout_keep_alive=0.1), sent))
    assert answer.count(b"HTTP/1.1") == sent.count(b"\r\n\r\n")


def test_an_endless_head_is_refused(client):
    assert until_closed(connect(client, HEAD + b"x: " + b"a" * 66_000)).startswith(b"HTTP/1.1 400")


def test_a_client_that_stalls_in_the_body_gets_408(client, monkeypatch):
    monkeypatch.setattr(upload, "PATIENCE_SECONDS", 0.1)
    assert until_closed(connect(client, HEAD + b"content-length: 9\r\n\r\n{")).startswith(b"HTTP/1.1 408")


def test_an_oversized_body_is_refused_before_it_is_sent(client):
    with connect(client, HEAD + b"content-length: 33554433\r\n\r\n") as connection:
        assert connection.recv(99).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 413), (20 << 20, 413)])
def test_the_limit_holds_for_a_chunked_body(client, extra, status):
    body = json.dumps(ONE_TOKEN).encode().ljust((32 << 20) + extra)
    chunks = (body[at : at + 2**20] for at in range(0, len(body), 2**20))
    assert client.post(TK, content=chunks, headers={"content-type": "application/json"}).status_code == status


def test_several_workers():
    script = (
        "from tokenproof_reference.server import *; listener, url = listen('127.0.0.1', 0); print(url, flush=True);"
        "serve(Recipe('key', {}, ['demo-chatml']), listener, 2)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            with httpx.Client(
                headers={"x-api-key": "key", "connection": "close"}, trust_env=False, timeout=30
            ) as client:
                assert [client.post(url + TK, json=ONE_TOKEN).json()["tokens"] for _ in range(20)] == [1] * 20
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.mark.parametrize(
    "framing", [b"content-length: %d\r\n\r\n%b", b"transfer-encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n"]
)
@pytest.mark.parametrize("protocol", [b"h2c", b"websocket"])
def test_an_offer_to_upgrade_is_declined_and_the_body_is_counted(client, framing, protocol):
    body = json.dumps(ONE_TOKEN).encode()
    offer = HEAD + b"connection: Upgrade, HTTP2-Settings\r\nupgrade: %b\r\n" % protocol + framing % (len(body), body)
    last = HEAD + b"connection: close\r\n" + framing % (len(body), body)
    assert until_closed(connect(client, offer * 2 + last)).count(b'"tokens":1}') == 3


@pytest.mark.parametrize(
    ("encode", "declared", "named"),
    [(gzip.compress, "gzip", "gzip"), (zlib.compress, "deflate", "deflate"), (gzip.compress, "identity", "gzip")],
)
def test_a_compressed_body_is_refused_by_name(client, encode, declared, named):
    headers = {"content-type": "application/json", "content-encoding": declared}
    reply = client.post(TK, content=encode(json.dumps(ONE_TOKEN).encode()), headers=headers)
    assert reply.status_code == 400
    assert named in reply.json()["error"]["message"]


def test_answers_keep_their_order_however_the_requests_are_cut(client):
    """Whole small requests take a short cut, and refused, large and cut ones do not."""
    bodies = [{**ONE_TOKEN, "text": ""}, {"model": "nobody", "text": "a"}, ONE_TOKEN]
    bodies += [{**ONE_TOKEN, "padding": " " * 50_000}, {**ONE_TOKEN, "text": ""}, ONE_TOKEN]
    contents = [json.dumps(body).encode() for body in bodies]
    stream = b"".join(HEAD + b"content-length: %d\r\n\r\n%b" % (len(content), content) for content in contents)
    stream += HEAD + b"connection: close\r\ncontent-length: 0\r\n\r\n"
    for size in len(stream), 4096, 131, 37:
        connection = connect(client)
        for at in range(0, len(stream), size):
            connection.sendall(stream[at : at + size])
        answers = re.findall(rb'HTTP/1.1 (4\d\d)|"tokens":(\d)', until_closed(connection))
        assert [b"".join(answer) for answer in answers] == [b"0", b"400", b"1", b"1", b"0", b"1", b"400"]


def test_a_connection_in_use_is_not_taken_for_a_stalled_one(serve, demo):
    client = serve(demo, timeout_keep_alive=0.3)
    content = json.dumps(ONE_TOKEN).encode()
    with connect(client) as connection:
        for _ in range(50):
            connection.sendall(HEAD + b"content-length: %d\r\n\r\n%b" % (len(content), content))
            answer = b""
            while not answer.endswith(b"}"):
                answer += connection.recv(4096) or pytest.fail("the connection was closed")
            time.sleep(0.02)
