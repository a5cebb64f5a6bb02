import pytest

from regression.demos import KEY
from tokenproof.cli.main import main
from tokenproof.client import sender


@pytest.fixture
def run(capsys, monkeypatch):
    """The command in this process: its exit status, and all that it printed."""
    monkeypatch.setenv("TOKENPROOF_API_KEY", KEY)

    def run(*words):
        capsys.readouterr()
        return main(list(map(str, words))), "".join(capsys.readouterr())

    return run


@pytest.fixture
def impatient(monkeypatch):
    """The client does not wait for a target to come back."""
    monkeypatch.setattr(sender, "WAITS_WHILE_UNAVAILABLE", (0.001, 0.001))
