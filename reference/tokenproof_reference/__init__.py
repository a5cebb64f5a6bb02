"""The reference counter: body -> conversation -> prompt -> tokens -> count.

These names are its public face. The server's are imported on first use, so that counting does not wait for them.
"""

from .catalog import Catalog
from .conversation import Conversation, Endpoint, Prompt, Request, Segment, texts_of
from .counter import Counter
from .errors import ApiError, LoadError
from .files import locate
from .images import image_tokens
from .layouts.kimi_typescript import sorted_keys
from .layouts.printing import to_json
from .loading import load_model, read_config, read_definition, read_templates
from .model import Model
from .registry import DEMOS, PINS, published, similar_ids
from .vocabulary import Token, Vocabulary, compile_tokenizer
from .wire import parse
from .wire.body import MAX_BODY_BYTES, decode
lazy from .app import App
lazy from .server import Recipe, listen, serve, serving
lazy from .upload import Upload

__all__ = [
    "DEMOS",
    "MAX_BODY_BYTES",
    "PINS",
    "ApiError",
    "App",
    "Catalog",
    "Conversation",
    "Counter",
    "Endpoint",
    "LoadError",
    "Model",
    "Prompt",
    "Recipe",
    "Request",
    "Segment",
    "Token",
    "Upload",
    "Vocabulary",
    "compile_tokenizer",
    "decode",
    "image_tokens",
    "listen",
    "load_model",
    "locate",
    "parse",
    "published",
    "read_config",
    "read_definition",
    "read_templates",
    "serve",
    "serving",
    "similar_ids",
    "sorted_keys",
    "texts_of",
    "to_json",
]
