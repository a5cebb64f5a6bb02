"""The key goes through a proxy only where the environment says so."""

import os

import pytest

import tokenproof
from support.fakes import fake, seven
from tokenproof.client.proxies import proxy_for

TARGET = "http://counter.invalid:8000"


@pytest.fixture(autouse=True)
def _without_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({"HTTP_PROXY": "proxy.invalid:3128"}, TARGET, "http://proxy.invalid:3128"),
        ({"ALL_PROXY": "http://proxy.invalid:1"}, TARGET, "http://proxy.invalid:1"),
        ({"HTTPS_PROXY": "http://proxy.invalid:1"}, TARGET, None),
        ({"HTTP_PROXY": "proxy.invalid:1", "NO_PROXY": "counter.invalid:8000"}, TARGET, None),
        ({"HTTP_PROXY": "proxy.invalid:1", "no_proxy": "other, .invalid"}, TARGET, None),
        ({"HTTP_PROXY": "proxy.invalid:1", "NO_PROXY": "counter.invalid:9"}, TARGET, "http://proxy.invalid:1"),
        ({"ALL_PROXY": "proxy.invalid:1"}, "http://localhost:8000", None),
    ],
)
def test_the_choice_of_proxy(variables, url, proxy, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(url) == proxy


def test_requests_go_through_a_proxy_that_is_given_without_a_scheme(monkeypatch):
    with fake(seven) as (url, seen):
        monkeypatch.setenv("HTTP_PROXY", url.removeprefix("http://"))
        tokenproof.check(target=TARGET, models=["m"], rules=["text.empty"])
    assert f"{TARGET}/v1/tokenize" in {path for path, *_ in seen}


def test_an_unusable_proxy_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://user:secret@proxy.invalid:1")
    with pytest.raises(tokenproof.SetupError, match=r"^a socks5 proxy is not supported") as raised:
        proxy_for(TARGET)
    assert "secret" not in str(raised.value)
