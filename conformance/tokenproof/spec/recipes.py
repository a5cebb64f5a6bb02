"""Expands the `$` recipes of a case into plain JSON."""

import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from ..schemas import Json
from ..text import excerpt, suggestion
from .api import api, shared
lazy from .images import image_part

MAX_CHARACTERS = 64 << 20
MAX_STEPS = 2_000_000
# Keys of JSON Schema, and of a request's HTTP details.
_NOT_RECIPES = {
    *("$ref", "$defs", "$schema", "$id", "$anchor", "$comment", "$dynamicRef", "$dynamicAnchor", "$vocabulary"),
    "$http",
}


class RecipeError(Exception):
    pass


class _Expanded(NamedTuple):
    value: Any


class _Spliced(list[Any]):
    """Items that take their recipe's place in the list around it."""


@dataclass
class Expander:
    model: Callable[[str], str]
    """The id of the model under test, in a form that `$model` names."""
    nonce: str = "fresh"
    anthropic: bool = False
    """Whether bodies are written in the Messages format."""
    steps: int = 0
    reusable: bool = True
    """Whether all that was expanded is the same for every model and check."""

    def __call__(self, value: Any, let: Json) -> Any:
        try:
            return self._expand(value, shared("snippets") | let)
        except RecursionError:
            raise RecipeError("a name is defined by way of itself") from None

    def _expand(self, value: Any, scope: Json) -> Any:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise RecipeError(f"the case expands to more than {MAX_STEPS:,} values")
        if isinstance(value, _Expanded):
            return value.value
        if isinstance(value, list):
            items = (self._expand(item, scope) for item in value)
            return [inner for item in items for inner in (item if isinstance(item, _Spliced) else (item,))]
        if not isinstance(value, dict):
            return value
        if "$use" in value:
            return self._use(value, scope)
        for key in value:
            if key[:1] == "$" and key not in _NOT_RECIPES:
                return self._recipe(key, value, scope)
        return {key: self._expand(item, scope) for key, item in value.items()}

    def _use(self, recipe: Json, scope: Json) -> Any:
        name, given = recipe["$use"], recipe.get("with", {})
        if not isinstance(name, str) or name not in scope or not isinstance(given, dict):
            raise RecipeError(f"$use: nothing is called {excerpt(str(name))}{suggestion(str(name), list(scope))}")
        bound = {key: _Expanded(self._expand(item, scope)) for key, item in given.items()}
        used = self._expand(scope[name], scope | bound if bound else scope)
        overrides = {key: self._expand(item, scope) for key, item in recipe.items() if key not in ("$use", "with")}
        if overrides and not isinstance(used, dict):
            raise RecipeError(f"$use: {name} is not an object, so it takes no further keys")
        return used | overrides if overrides else used

    def _recipe(self, name: str, recipe: Json, scope: Json) -> Any:
        if len(recipe) > 1:
            raise RecipeError(f"{excerpt(name)} must be the only key of its object")
        try:
            if name == "$times":
                return self._times(scope, **recipe[name])
            if name == "$nest":
                return self._nest(scope, **recipe[name])
            argument = self._expand(recipe[name], scope)
            self.reusable &= name not in ("$model", "$fresh")
            match name:
                case "$model":
                    return self.model(argument)
                case "$fresh":
                    return f"{self.nonce} {argument}"
                case "$json":
                    return json.dumps(argument, ensure_ascii=False)
                case "$image":
                    return image_part(self.anthropic, **argument)
            if name not in _PLAIN:
                raise RecipeError(f"no recipe is called {excerpt(name)}{suggestion(name, [*_PLAIN, '$use', '$image'])}")
            return _PLAIN[name](**argument) if isinstance(argument, dict) else _PLAIN[name](argument)
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
            raise RecipeError(f"{name}: {excerpt(str(error).split('() ')[-1])}") from None

    def _times(self, scope: Json, /, count: Any, items: list[Any], start: int = 0) -> _Spliced:
        indexes = range(start, start + self._expand(count, scope))
        return _Spliced(item for index in indexes for item in self._expand(items, scope | {"index": index}))

    def _nest(self, scope: Json, /, names: Any, level: Any, innermost: Any) -> Any:
        """One `level` for each name, the first outermost. A level uses `name`, and `inner` for what it holds."""
        inner = self._expand(innermost, scope)
        for name in reversed(self._expand(names, scope)):
            inner = self._expand(level, scope | {"name": _Expanded(name), "inner": _Expanded(inner)})
        return inner


def _within_limit(size: int) -> None:
    if size > MAX_CHARACTERS:
        raise ValueError(f"a text may have at most {MAX_CHARACTERS:,} characters")


@cache
def _words(count: int) -> str:
    """A longer passage extends a shorter one, and all begin and end alike."""
    _within_limit(count * 8)
    words = random.Random(0).choices(shared("snippets")["vocabulary"].split(), k=count)
    return f"Here is the log of the day: {' '.join(words)} and that is all there is to say."


def _repeat(text: str, times: int) -> str:
    _within_limit(len(text) * times)
    return str(text) * times


def _fill(text: str, bytes: int) -> str:
    repeats, rest = divmod(bytes, len(text.encode()))
    return _repeat(text, repeats) + "x" * rest


def _join(pieces: list[Any]) -> str:
    texts = list(map(str, pieces))
    _within_limit(sum(map(len, texts)))
    return "".join(texts)


def _merge(objects: list[Json]) -> Json:
    return {key: value for each in objects for key, value in each.items()}


def _scramble(text: str, seed: int) -> str:
    """Shuffles the letters within each word."""
    shuffled = random.Random(seed).sample
    return re.sub("[a-z]+", lambda word: "".join(shuffled(word[0], len(word[0]))), text)


def _patches(size: list[int], plus: int = 0) -> int:
    columns, rows = (-(-side // api().image["patch"]) for side in size)
    return columns * rows + plus


_PLAIN: dict[str, Callable[..., Any]] = {
    "$words": _words,
    "$repeat": _repeat,
    "$fill": _fill,
    "$join": _join,
    "$merge": _merge,
    "$scramble": _scramble,
    "$patches": _patches,
    "$limit": lambda of, plus=0: api().limits[of] + plus,
    "$keyed": lambda key, value: {key: value},
}
