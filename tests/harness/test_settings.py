from pathlib import Path

import pytest

from support.fakes import fake, seven
from support.suite import rule, run_suite
from tokenproof.errors import SetupError
from tokenproof.settings import base_url, load_settings
from tokenproof.spec.api import api
from tokenproof.spec.plan import make_plan

CONFIG = """\
target: http://localhost:8000/v1
models: [one, two]
level: should
known_failures: known.yaml
headers:
  X-Tenant: é-${TENANT}
"""


def configured(text, encoding="utf-8", **options):
    Path("ci").mkdir(exist_ok=True)
    Path("ci/config.yaml").write_bytes(text.encode(encoding))
    return load_settings({"config": "ci/config.yaml", **options})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_options_win_over_the_config_and_its_paths_are_its_own(encoding, monkeypatch):
    monkeypatch.setenv("TENANT", "blue")
    monkeypatch.setenv("TOKENPROOF_API_KEY", "from-the-environment\n")
    settings = configured(CONFIG.replace("é-", "").replace("\n", "\r\n"), encoding, models=["three"])
    assert (settings.target, settings.models, settings.level) == ("http://localhost:8000", ["three"], "should")
    assert (settings.known_failures, settings.headers) == (str(Path("ci/known.yaml")), {"X-Tenant": "blue"})
    assert settings.api_key == "from-the-environment" and "from-the" not in repr(settings)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("models", "modles", r"config.yaml:2: modles: unknown key \(did you mean models\?\)"),
        ("level", "Level", r"config.yaml:3: Level: unknown key \(did you mean level\?\)"),
        ("should", "shuold", r"config.yaml:3: level: 'shuold' is not one of"),
        ("[one, two]", "one", r"config.yaml:2: models: 'one' is not of type 'array'"),
        ("TENANT", "UNSET", r"config.yaml:6: the environment variable UNSET is not set"),
        ("", "", "X-Tenant holds a character that an HTTP header cannot carry"),
    ],
)
def test_a_mistake_gets_its_line(old, new, message, monkeypatch):
    monkeypatch.setenv("TENANT", "blue")
    with pytest.raises(SetupError, match=message):
        configured(CONFIG.replace(old, new))


@pytest.mark.parametrize(
    "text",
    [
        "api_key: [sk-secret-1]",
        "api_key: 1234567890",
        "headers: {X-Key: [sk-secret-1]}",
        "headers: sk-secret-1",
        "api_key sk-secret-1",
    ],
)
def test_a_mistake_never_shows_a_key(text):
    with pytest.raises(SetupError) as raised:
        configured(text)
    assert "secret" not in str(raised.value) and "1234567890" not in str(raised.value)


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/", "/v1/tokenize", "/v1/messages/count_tokens"])
def test_base_url(suffix):
    assert base_url(f"https://gateway.invalid:8443/v1/team{suffix}") == "https://gateway.invalid:8443/v1/team"


@pytest.mark.parametrize(
    "url", ["localhost:8000", "ftp://host", "http://user:secret@host", "http://host?key=secret", "http://host:port", ""]
)
def test_an_unusable_url_is_refused_without_showing_a_secret(url):
    with pytest.raises(SetupError) as raised:
        base_url(url)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "models"),
    [
        ({}, ["demo-chatml", "demo-tagged"]),
        ({"target": "http://x.invalid"}, api().models),
        ({"target": "http://x.invalid", "tokenizers": {"hy3-w8a16": "f"}}, api().models),
        ({"target": "http://x.invalid", "tokenizers": {"mine": "f"}}, ["mine"]),
        ({"target": "http://x.invalid", "models": ["hy3-w8a16"]}, ["Hy3-W8A16"]),
        ({"tokenizers": {"Hy3-W8A16": "f"}}, ["Hy3-W8A16"]),
    ],
)
def test_expected_models(settings, models):
    assert make_plan(load_settings(settings)).models == models


def test_the_anthropic_profile_asks_only_count_tokens_and_nothing_of_the_provider():
    with fake(seven) as (url, seen):
        report = run_suite(target=url, models=["m"], profile="anthropic", examples=2)
    assert {path.partition("?")[0] for path, *_ in seen} == {"/v1/messages/count_tokens"}
    assert not [body for *_, body in seen if b"base64,iVBOR" in body or b'"media_type":"image' in body]
    assert rule(report, "limits.body").reason == "not in the profile anthropic"
    assert rule(report, "tools.definitions").status == "broken"


def test_extra_headers_are_sent_and_the_key_stays_away_from_another_origin():
    with fake(seven) as (url, seen), fake(lambda handler: handler.reply(200, {"left": 5})) as (bank, asked):
        balance = {"url": f"{bank}/balance", "field": "left", "wait": 0}
        report = run_suite(
            target=url,
            api_key="the-key-1",
            models=["m"],
            rules=["free.no-charge"],
            headers={"X-Tenant": "blue"},
            balance=balance,
        )
    assert rule(report, "free.no-charge").status == "passed"
    assert {headers["x-tenant"] for _, headers, _ in seen} == {"blue"}
    assert asked and "the-key-1" not in str(asked) and "blue" not in str(asked)
