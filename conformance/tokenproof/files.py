"""Reads files within a limit, and writes them so that none is left half written."""

import os
from pathlib import Path
from typing import BinaryIO

from .errors import SetupError
from .schemas import CASES
from .text import printable

WORK_FOLDER = Path(".tokenproof")


def shown(path: Path) -> str:
    """A file of the package is named from the package, wherever that is installed."""
    if path.is_relative_to(CASES):
        return path.relative_to(CASES.parent).as_posix()
    return printable(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return read_limited(file, limit, shown(path))
    except OSError as error:
        raise SetupError(f"cannot read {shown(path)}: {error.strerror}") from None


def read_limited(file: BinaryIO, limit: int, name: str) -> bytes:
    if len(content := file.read(limit + 1)) > limit:
        raise SetupError(f"{name} is larger than {limit >> 20} MiB")
    return content


def decoded(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SetupError(f"{name}:{line}: not UTF-8 text; save the file as UTF-8") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"cannot write {shown(path)}: {error.strerror}") from None
