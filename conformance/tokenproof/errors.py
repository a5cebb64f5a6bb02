from collections.abc import Iterator
from contextlib import contextmanager

from .text import printable


class SetupError(Exception):
    """The run cannot start. The message is one line that names the cause."""


@contextmanager
def as_setup_error(*kinds: type[Exception], about: str = "") -> Iterator[None]:
    try:
        yield
    except kinds as error:
        raise SetupError(printable(f"{about}: {error}" if about else str(error))) from None
