import pytest


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    """Failures save their large bodies under the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TOKENPROOF_API_KEY", raising=False)
