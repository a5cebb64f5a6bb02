"""A snapshot never replaces good counts with the answers of a failing server, nor loses another's model."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from threading import Barrier

import pytest

import tokenproof
from regression.demos import CHATML, TAGGED, altered
from tokenproof.model.progress import Progress


def failing(status, fails):
    return altered(lambda body, *usual: (status, {"error": {"message": "no"}}) if fails(body) else usual)


def after(number, applies=lambda body: True):
    requests = count()
    return lambda body: applies(body) and next(requests) >= number


def is_hello(body):
    return body.get("text") == "Hello" or body.get("messages") == [{"role": "user", "content": "Hello"}]


@pytest.mark.parametrize("has_earlier_file", [True, False])
@pytest.mark.parametrize(
    ("status", "make_fails"),
    [
        (500, lambda: after(30)),
        (400, lambda: after(30)),
        (500, lambda: after(30, lambda body: "messages" in body)),
        (500, lambda: lambda body: "messages" in body and not is_hello(body)),
        (500, lambda: lambda body: not is_hello(body)),
    ],
    ids=["dies", "unloads-the-model", "chats-die", "chats-but-hello", "all-but-hello"],
)
def test_a_failing_server_is_not_recorded(run, impatient, status, make_fails, has_earlier_file):
    if has_earlier_file:
        tokenproof.snapshot(out="base.json", models=[CHATML])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with failing(status, make_fails()) as url:
        exit_status, text = run("snapshot", "--out=base.json", f"--target={url}")
    assert exit_status == 2 and str(status) in text
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_templates_refusal_by_500_is_recorded_but_never_over_a_count(run):
    tokenproof.snapshot(out="good.json", models=[CHATML])
    good = Path("good.json").read_bytes()
    with failing(500, lambda body: "tool_calls" in json.dumps(body)) as url:
        assert "of them refusals" in run("snapshot", "--out=new.json", f"--target={url}")[1]
        assert run("snapshot", "--out=new.json", f"--target={url}")[0] == 0
        status, text = run("snapshot", "--out=good.json", f"--target={url}")
    assert status == 2 and "delete it first" in text and Path("good.json").read_bytes() == good


def test_a_500_that_passes_is_not_recorded(run):
    requests = count()
    with failing(500, lambda body: next(requests) == 40) as url:
        status, text = run("snapshot", "--out=base.json", f"--target={url}")
    assert status == 0 and "refusals" not in text


def test_two_snapshots_at_once_keep_both_models(capsys):
    class Meeting(Progress):
        """Both have read the file before either writes it."""

        barrier = Barrier(2, timeout=60)

        def stage(self, name, total):
            self.barrier.wait()

    def snapshot(model):
        return tokenproof.snapshot(out="base.json", models=[model], progress=Meeting())

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(snapshot, [CHATML, TAGGED]))
    assert list(json.loads(Path("base.json").read_bytes())["models"]) == [CHATML, TAGGED]
    assert sorted(model.status for result in results for model in result.models) == ["kept", "recorded", "recorded"]
    assert [path.name for path in Path().iterdir()] == ["base.json"] and capsys.readouterr() == ("", "")
