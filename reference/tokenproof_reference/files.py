"""Finds a model's data files: in a folder, or on the hub through its cache."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy from huggingface_hub import constants, model_info, snapshot_download
lazy from tqdm import tqdm

from .errors import LoadError
from .other_formats import explain_file, explain_name
from .registry import Pin

# Nothing else is ever downloaded, so no weights and no code.
DATA_FILES = [
    "tokenizer.json",
    "tiktoken.model",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    "chat_template.json",
    "additional_chat_templates/tool_use.jinja",
]
HUB_SECONDS = 10
_DAY_SECONDS = 86_400
_REPO = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(.+))?")


def locate(source: str | Pin) -> Path:
    """The folder of a pin, or of a source: a folder, `owner/repo` or `owner/repo@revision`."""
    if isinstance(source, Pin):
        folder = _download(source.repo, source.revision)
        for name, expected in source.sha256.items():
            if not (folder / name).is_file():
                raise LoadError(f"{source.repo} has no {name} at {source.revision}")
            if hashlib.sha256((folder / name).read_bytes()).hexdigest() != expected:
                raise LoadError(f"{name} of {source.repo} does not have its pinned sha256, {expected}")
        return folder
    path = Path(source).expanduser()
    if path.is_dir():
        return path
    if path.is_file():
        raise LoadError(explain_file(path) or f"{source} is a file: name the folder that holds the model's files")
    if repo := _REPO.fullmatch(source):
        return _download(repo[1], repo[2] or "main")
    raise LoadError(f"{source} is neither a folder nor a hub repo (owner/name, or owner/name@revision)")


def _download(repo: str, revision: str) -> Path:
    class Silent(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **settings: Any) -> None:
            super().__init__(*args, **{**settings, "disable": True})

    def snapshot(**settings: Any) -> Path:
        return Path(snapshot_download(repo, revision=revision, allow_patterns=DATA_FILES, **settings))

    # The hub's client crashes on a timeout of over 24 days, which is how people write "no limit".
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _DAY_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _DAY_SECONDS)
    cached = None
    with suppress(Exception):
        cached = snapshot(local_files_only=True)
    try:
        if not (cached and cached.name == revision):
            # The download would wait for ever on a mute hub.
            listing = model_info(repo, revision=revision, timeout=HUB_SECONDS)
            _refuse_other_formats(repo, [file.rfilename for file in listing.siblings or ()])
        return snapshot(tqdm_class=Silent if cached else None)
    except LoadError:
        raise
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        if cached:
            return cached
        reason = " ".join(str(error).split())[:300]
        problem = f"{repo} is no folder here, and the hub did not give it at {revision}: {reason}"
        raise LoadError(f"{problem} (--tokenizer takes a folder with the model's files)") from error


def _refuse_other_formats(repo: str, names: list[str]) -> None:
    if "tokenizer.json" not in names and "tiktoken.model" not in names:
        for name in names:
            if explanation := explain_name(Path(repo, name)):
                raise LoadError(f"{repo} holds no tokenizer.json. {explanation}")
