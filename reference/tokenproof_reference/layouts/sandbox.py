"""The Jinja set-up that chat templates are written for: that of transformers."""

from collections.abc import MutableMapping
from datetime import datetime
from types import BuiltinMethodType
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

from .clock import Clock
from .printing import joined, to_json

_DICT_ATTRIBUTES = frozenset(dir(dict))
_HARMLESS: dict[type, set[str]] = {
    dict: {"get", "items", "keys", "values"},
    str: {"strip", "lstrip", "rstrip", "split", "replace", "startswith", "endswith"},
    LoopContext: {"first", "last", "index", "index0", "previtem", "nextitem"},
}
CLOCK = "_tokenproof_clock"  # the variable in which a template must be given its Clock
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
        self.filters.update(tojson=to_json, _tick=Clock.tick)
        self.globals.update(
            range=_bounded_range,
            raise_exception=_raise_exception,
            strftime_now=lambda pattern: datetime.now().strftime(pattern),
        )

    def timed_template(self, source: str) -> Template:
        """Looks at its clock in each turn of a loop and each call of a macro: nothing else can repeat."""
        tree = self.parse(source)
        for node in list(tree.find_all((nodes.For, nodes.Macro, nodes.CallBlock))):
            assert isinstance(node, nodes.For | nodes.Macro | nodes.CallBlock)
            # A filter is called directly, and a function only through the sandbox's checks.
            tick = nodes.Filter(nodes.Name(CLOCK, "load"), "_tick", [], [], None, None)
            node.body.insert(0, nodes.ExprStmt(tick).set_lineno(node.lineno))
            if isinstance(node, nodes.For) and node.test:  # a turn that the test turns down never reaches the body
                node.test = nodes.Or(tick, node.test)
        tree.set_environment(self)
        return self.from_string(tree)

    # The sandbox's checks are most of a template's work. These three skip them where the outcome is known.

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}

    def getattr(self, obj: Any, attribute: str) -> Any:
        kind = type(obj)
        if kind is dict and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        if attribute in _HARMLESS.get(kind, ()):
            return getattr(obj, attribute)
        if kind is str and attribute == "format" and "{" not in obj.replace("{}", ""):
            return obj.format  # with no named field, it cannot reach an attribute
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
