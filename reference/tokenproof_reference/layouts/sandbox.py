"""The Jinja set-up that chat templates are written for: that of transformers."""

from collections.abc import MutableMapping
from datetime import datetime
from types import BuiltinMethodType
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

from .printing import joined, to_json

_DICT_ATTRIBUTES = frozenset(dir(dict))
_HARMLESS: dict[type, set[str]] = {
    dict: {"get", "items", "keys", "values"},
    str: {"strip", "lstrip", "rstrip", "split", "replace", "startswith", "endswith"},
    LoopContext: {"first", "last", "index", "index0", "previtem", "nextitem"},
}
_MAX_RANGE = 2_000_000  # more messages than fit in a body; Jinja's own limit is 100,000


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)


def _bounded_range(*bounds: int) -> range:
    if len(span := range(*bounds)) > _MAX_RANGE:
        raise OverflowError(f"a range may hold at most {_MAX_RANGE:,} items")
    return span


class _Generation(Extension):
    """`{% generation %}` marks the assistant's text for training, and prints its body."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


class Sandbox(ImmutableSandboxedEnvironment):
    def __init__(self) -> None:
        super().__init__(trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols])
        self.concat = joined  # type: ignore[method-assign]
        self.filters["tojson"] = to_json
        self.globals.update(
            range=_bounded_range,
            raise_exception=_raise_exception,
            strftime_now=lambda pattern: datetime.now().strftime(pattern),
        )

    # The sandbox's checks are most of a template's work. These three skip them where the outcome is known.

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}

    def getattr(self, obj: Any, attribute: str) -> Any:
        kind = type(obj)
        if kind is dict and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        if attribute in _HARMLESS.get(kind, ()):
            return getattr(obj, attribute)
        if kind is Namespace and attribute[0] != "_":
            try:
                return getattr(obj, attribute)
            except AttributeError:
                pass
        return super().getattr(obj, attribute)

    def call(self, context: Context, obj: Any, /, *args: Any, **kwargs: Any) -> Any:
        if type(obj) is Macro or type(obj) is BuiltinMethodType:
            kwargs.pop("_loop_vars", None)
            kwargs.pop("_block_vars", None)
            return obj(*args, **kwargs)
        return super().call(context, obj, *args, **kwargs)
