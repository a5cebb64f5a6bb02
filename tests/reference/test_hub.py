"""Files from the hub: a stand-in on loopback, and the real one if TOKENPROOF_HUB=1."""

import hashlib
import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants, hf_api

from support.peer_bodies import USER, chat, prompt_of
from support.real_models import SMOLLM2
from tokenproof_reference import Catalog, Counter, LoadError, files
from tokenproof_reference.registry import PINS, Pin

COMMIT = "c" * 40
FILES = {"tokenizer.json": b"{}", "model.safetensors": b"weights", "tokenization.py": b"code"}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        if self.server.status != 200:
            body = b"{}"
        elif "/tree/" in self.path:
            body = json.dumps(
                [{"type": "file", "path": n, "size": len(d), "oid": "e" * 40} for n, d in FILES.items()]
            ).encode()
        elif self.path.startswith("/api/"):
            body = json.dumps(
                {"id": "our/model", "sha": COMMIT, "siblings": [{"rfilename": n} for n in FILES]}
            ).encode()
        else:
            body = FILES[Path(self.path).name]
        self.send_response(self.server.status)
        for header in ("content-length", len(body)), ("etag", "e" * 40), ("x-repo-commit", COMMIT):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)


@pytest.fixture
def point_at(monkeypatch):
    def point(listener):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)

    return point


@pytest.fixture
def hub(point_at):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.paths, server.status = [], 200
        point_at(server.socket)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def pin(**sha256):
    return Pin("our/model", COMMIT, "", sha256={f"{name}.json": value for name, value in sha256.items()})


def test_a_repo_of_gguf_files_is_named_and_nothing_is_fetched(hub, monkeypatch):
    monkeypatch.delitem(FILES, "tokenizer.json")
    monkeypatch.setitem(FILES, "model-Q4_K_M.gguf", b"GGUF")
    with pytest.raises(LoadError, match=r"our/model holds no tokenizer\.json.* is a GGUF file"):
        files.locate("our/model")
    assert len(hub.paths) == 1


def test_only_data_files_are_fetched(hub):
    assert [path.name for path in files.locate("our/model").iterdir()] == ["tokenizer.json"]


def test_a_cached_pin_needs_no_request_and_prints_nothing(hub, capfd):
    right = pin(tokenizer=hashlib.sha256(b"{}").hexdigest())
    folder = files.locate(right)
    hub.paths.clear()
    capfd.readouterr()
    assert files.locate(right) == folder
    assert (hub.paths, *capfd.readouterr()) == ([], "", "")


def test_a_file_that_differs_from_its_pin_is_refused(hub):
    with pytest.raises(LoadError, match=r"tokenizer\.json of our/model does not have its pinned sha256"):
        files.locate(pin(tokenizer="0" * 64))
    with pytest.raises(LoadError, match=r"has no tokenizer_config\.json"):
        files.locate(pin(tokenizer_config="0" * 64))


@pytest.mark.parametrize("trouble", ["offline", "refusing", "mute", "failing"])
def test_without_the_hub_only_a_warm_cache_works(hub, point_at, monkeypatch, trouble):
    folder = files.locate("our/model")
    monkeypatch.setattr(files, "HUB_SECONDS", 0.2)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if trouble == "mute":
            dead.listen()
        if trouble == "failing":
            hub.status = 500
        else:
            point_at(dead)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", trouble == "offline")
        assert files.locate("our/model") == folder
        with pytest.raises(LoadError, match="our/other is no folder here, and the hub did not give it"):
            files.locate("our/other")


def test_every_pin_names_only_files_that_are_fetched():
    assert len(PINS) == 12
    assert {name for entry in PINS.values() for name in entry.sha256} <= set(files.DATA_FILES)


@pytest.mark.skipif(os.environ.get("TOKENPROOF_HUB") != "1", reason="TOKENPROOF_HUB is not 1")
def test_smollm2_from_the_real_hub_and_then_offline(monkeypatch):
    for offline in False, True:
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
        counter = Counter(Catalog({"smol": SMOLLM2}))
        assert "named SmolLM" in prompt_of(counter, chat(USER, model="smol"))
        assert counter.tokenize({"model": "smol", "text": "2027<|im_end|>"}) == 5  # it splits every digit
