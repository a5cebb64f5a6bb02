from contextlib import ExitStack

import httpx
import pytest

from support.real_models import twelve_sources
from tokenproof_reference import Catalog, Counter
from tokenproof_reference.app import App
from tokenproof_reference.registry import DEMOS
from tokenproof_reference.server import serving


@pytest.fixture(scope="session")
def demo():
    return Counter(Catalog(only=DEMOS))


@pytest.fixture(scope="session")
def twelve(tmp_path_factory):
    return Counter(Catalog(twelve_sources(tmp_path_factory.mktemp("twelve"))))


def _client(stack, counter, **settings):
    url = stack.enter_context(serving(App(counter, "key"), **settings))
    client = httpx.Client(base_url=url, headers={"x-api-key": "key"}, trust_env=False, timeout=30)
    return stack.enter_context(client)


@pytest.fixture
def serve():
    """Starts a server on a counter, and gives a client for it."""
    with ExitStack() as stack:
        yield lambda counter, **settings: _client(stack, counter, **settings)


@pytest.fixture(scope="session")
def client(demo):
    with ExitStack() as stack:
        yield _client(stack, demo)
