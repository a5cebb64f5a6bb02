"""A template that loops is stopped, and holds up nothing else meanwhile."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from support.peer_bodies import TK, USER, chat, model_folder
from tokenproof_reference import ApiError, Catalog, Counter, lanes
from tokenproof_reference.layouts import clock, template

LOOPS = {
    "nested": "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
    "filtered": "{% for a in range(99999) if range(999999) | sum < 0 %}{% endfor %}",
    "macro": "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(60) }}",
}
STUCK = chat({"role": "user", "content": "loop"}, model="mine")


def looping(folder, loop=LOOPS["nested"]):
    source = f"{{% if messages[0].content == 'loop' %}}{loop}{{% endif %}}<|im_end|>"
    return model_folder(folder, {"chat_template.jinja": source})


@pytest.mark.parametrize("loop", LOOPS.values(), ids=LOOPS)
def test_a_loop_is_stopped(tmp_path, monkeypatch, loop):
    monkeypatch.setattr(template, "SECONDS", 0.01)
    counter = Counter(Catalog({"mine": looping(tmp_path, loop)}))
    with pytest.raises(ApiError, match="may loop for ever"):
        counter.tokenize(STUCK)
    assert counter.tokenize(chat(USER, model="mine")) == 1


def test_a_template_that_always_loops_still_loads_and_counts_text(tmp_path, monkeypatch):
    monkeypatch.setattr(template, "_SAMPLE_SECONDS", 0)
    counter = Counter(Catalog({"mine": model_folder(tmp_path, {"chat_template.jinja": LOOPS["nested"]})}))
    assert counter.tokenize({"model": "mine", "text": "a"}) == 1


@pytest.mark.parametrize("padding", [0, 200_000])
def test_other_models_count_while_one_loops(serve, tmp_path, monkeypatch, padding):
    in_own_lane, clocks, tick = threading.Event(), [], clock.Clock._look

    def look(self):
        if (patience := clock.PATIENCE.get()) and patience.seconds > 1000:
            clocks.append(self)
            in_own_lane.set()
        tick(self)

    monkeypatch.setattr(clock.Clock, "_look", look)
    monkeypatch.setattr(template, "SECONDS", 60)
    client, padded = serve(Counter(Catalog({"mine": looping(tmp_path)}))), {"padding": " " * padding}
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(client.post, TK, json=STUCK | padded)
        assert in_own_lane.wait(20)
        for body in chat(USER), {"model": "mine", "text": "a"}:
            assert client.post(TK, json=body | padded).status_code == 200
        assert not stuck.done()
        clocks[0]._limit = 0
        assert stuck.result().status_code == 400


def test_a_slow_template_that_ends_is_counted(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(lanes, "SHARED_SECONDS", 0)
    monkeypatch.setattr(clock, "_LOOK_EVERY_SECONDS", 0)
    client = serve(Counter(Catalog({"mine": looping(tmp_path, "{% for a in range(9999) %}{% endfor %}")})))
    assert client.post(TK, json=STUCK).json()["tokens"] == 1


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_a_server_whose_template_loops(tmp_path, stop):
    script = (
        "import sys; from tokenproof_reference import *; from tokenproof_reference.layouts import template;"
        "template.SECONDS = 600; listener, url = listen('127.0.0.1', 0); print(url, flush=True);"
        "serve(Recipe('key', {'mine': sys.argv[1]}, []), listener)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, looping(tmp_path)], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().strip() + TK
            with httpx.Client(headers={"x-api-key": "key"}, trust_env=False, timeout=30) as client:
                assert client.post(url, json=chat(USER, model="mine")).status_code == 200
                with pytest.raises(httpx.ReadTimeout):
                    client.post(url, json=STUCK, timeout=0.4)
            server.send_signal(stop)
            server.wait(20)
        finally:
            server.kill()
