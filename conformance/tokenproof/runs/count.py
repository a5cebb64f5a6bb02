"""Counts the user's texts and requests, one at a time."""

from dataclasses import replace
from typing import NamedTuple

from tokenproof_reference import ApiError, Catalog, Conversation, LoadError, Model, parse

from ..errors import SetupError, as_setup_error
from ..spec.entries import Entry
from ..spec.formats import is_messages_format
from ..text import printable


class Counted(NamedTuple):
    model: Model
    input: str | Conversation
    tokens: int

    def prompt(self) -> str:
        if isinstance(self.input, str):
            return self.input
        return "".join(text for text, _ in self.model.prompt(self.input))

    def breakdown(self) -> dict[str, int]:
        """By taking the parts away one after another, so they add up. A system prompt may replace a longer one."""
        if isinstance(self.input, str):
            return {"text": self.tokens}
        turns = [message for message in self.input.messages if message["role"] != "system"]
        without_images = self.model.count(replace(self.input, images=[]))
        without_tools = self.model.count(Conversation(self.input.messages))
        only_turns = self.model.count(Conversation(turns)) if turns else 0
        return {
            "system": without_tools - only_turns,
            "tools": without_images - without_tools,
            "turns": only_turns,
            "images": self.tokens - without_images,
        }


class EntryCounter:
    def __init__(self, sources: dict[str, str], model: str | None) -> None:
        """Without a `model`, each entry must name its own."""
        self._catalog = Catalog(sources)
        self._named: dict[str, Model] = {}
        with as_setup_error(LoadError):
            self._model = self._catalog.model(model) if model else None

    def count(self, entry: Entry) -> Counted:
        """The API's limit on the size of a text is no reason to refuse one here."""
        try:
            model = self._model or self._model_of(entry)
            counted = entry.input if isinstance(entry.input, str) else _conversation(entry.input)
            return Counted(model, counted, model.count(counted))
        except (ApiError, LoadError) as error:
            raise SetupError(printable(f"{entry.place}: {error}")) from None
        except RecursionError:
            raise SetupError(f"{entry.place}: the request is nested too deeply") from None

    def _model_of(self, entry: Entry) -> Model:
        if not isinstance(entry.model, str):
            raise SetupError(f"{entry.place}: name the model with --model, or its files with --tokenizer")
        if entry.model not in self._named:
            self._named[entry.model] = self._catalog.model(entry.model)
        return self._named[entry.model]


def _conversation(body: dict[str, object]) -> str | Conversation:
    """Either reader also takes the other format's blocks, so a body that mixes the two loses nothing."""
    request = parse("count_tokens" if is_messages_format(body) else "tokenize", {"model": "", **body})
    if request.input is None:
        raise ApiError(400, "`messages` is null")
    return request.input
