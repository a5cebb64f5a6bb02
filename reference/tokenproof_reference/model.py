"""A loaded model: its vocabulary and its prompt layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .conversation import Conversation, Json, Prompt, Segment
from .errors import ApiError, LoadError
from .images import image_tokens
from .layouts import Layout
from .vocabulary import Token, Vocabulary

MAX_TOOLS = 20_000  # Inkling's template copies its list of tools once for each tool


@dataclass(frozen=True, slots=True)
class Model:
    id: str
    vocabulary: Vocabulary
    layout: Layout | None
    """None if only text can be counted."""
    options: Json = field(default_factory=dict)
    why_no_layout: str = "its files hold no chat template"

    def prompt(self, conversation: Conversation) -> Prompt:
        if not conversation.messages:
            raise ApiError(400, "`messages` holds no message with content to count")
        if len(conversation.tools) > MAX_TOOLS:
            raise ApiError(400, f"`tools` may hold at most {MAX_TOOLS:,} tools")
        if self.layout is None:
            raise LoadError(f"only `text` can be counted for {self.id}: {self.why_no_layout}")
        return self.layout(conversation, self.options)

    def count(self, counted: str | Conversation) -> int:
        if isinstance(counted, str):
            return self.vocabulary.count(counted)
        return sum(map(image_tokens, counted.images)) + self.vocabulary.count_prompt(self.prompt(counted))

    def ids(self, counted: str | Conversation) -> list[int]:
        """The token ids of a text, or of a conversation's prompt. Images add to a count, but have no ids."""
        return self.vocabulary.ids([Segment(counted)] if isinstance(counted, str) else self.prompt(counted))

    def tokens(self, counted: str | Conversation) -> list[Token]:
        return self.vocabulary.tokens(self.ids(counted))

    def decode(self, ids: Sequence[int]) -> str:
        return self.vocabulary.decode(ids)
