import pytest

from regression.demos import KEY
from tokenproof.cli.main import main


@pytest.fixture
def run(capsys, monkeypatch):
    """The command in this process: its exit status, and all that it printed."""
    monkeypatch.setenv("TOKENPROOF_API_KEY", KEY)

    def run(*words):
        capsys.readouterr()
        return main(list(map(str, words))), "".join(capsys.readouterr())

    return run
