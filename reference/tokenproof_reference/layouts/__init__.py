"""Conversation to prompt. A layout takes the template's options, such as the thinking mode, beside the conversation."""

from collections.abc import Callable

from ..conversation import Conversation, Json, Prompt

Layout = Callable[[Conversation, Json], Prompt]
