"""A folder in the hub's layout to a Model. What the folder holds decides how it is read."""

import json
from pathlib import Path

from . import kimi_ranks, special_tokens
from .conversation import Json
from .errors import LoadError
from .files import locate
from .layouts import Layout
from .model import Model
from .other_formats import explain_file, explain_folder
from .registry import DEMOS, PINS, no_files_known, published
from .vocabulary import Vocabulary, compile_tokenizer
lazy from .layouts import kimi_k3
lazy from .layouts.template import ChatTemplate


class _MissingPackage(Exception):
    pass


def load_model(model_id: str, source: str | None = None) -> Model:
    """Load an id from a source, or a known id from its own files."""
    pin = PINS.get(published(model_id))
    origin = source or pin or DEMOS.get(published(model_id))
    if origin is None:
        raise no_files_known(model_id, [*PINS, *DEMOS])
    try:
        folder = locate(origin)
        config = read_config(folder)
        templates = read_templates(folder)
        built_in = pin.layout if pin and not templates else None
        tokenizer = compile_tokenizer(read_definition(folder), config, all_special=built_in is not None)
        cuts = (folder / "tiktoken.model").exists()
        vocabulary = Vocabulary(tokenizer, kimi_ranks.cut if cuts else None)
        try:
            return Model(model_id, vocabulary, _layout(templates, config, built_in))
        except _MissingPackage as missing:
            return Model(model_id, vocabulary, None, why_no_layout=str(missing))
    except LoadError as error:
        raise LoadError(f"cannot load {model_id}: {error}") from error
    except Exception as error:  # the files are anybody's, and three parsers read them
        raise LoadError(
            f"cannot load {model_id} from {source or 'the hub'}: {type(error).__name__}: {error}"
        ) from error


def read_definition(folder: Path) -> str | bytes:
    """The tokenizer, in the format of tokenizer.json."""
    if definition := _text(folder / "tokenizer.json"):
        if mistaken := explain_file(folder / "tokenizer.json"):
            raise LoadError(mistaken)
        return definition
    if ranks := _text(folder / "tiktoken.model"):
        config = read_config(folder)
        if "added_tokens_decoder" not in config:
            raise LoadError(f"{folder} needs the tokenizer_config.json that names tiktoken.model's special tokens")
        return kimi_ranks.definition(ranks, config)
    lack = f"{folder} holds no tokenizer.json or tiktoken.model"
    raise LoadError(f"{lack}. {instead}" if (instead := explain_folder(folder)) else lack)


def read_config(folder: Path) -> Json:
    names = "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"
    return special_tokens.merged_config(*(_json(folder / name) for name in names))


def read_templates(folder: Path) -> dict[str, str]:
    """Chat templates by name (`default`, `tool_use`), from the first standard place that holds any."""
    files = {"default": "chat_template.jinja", "tool_use": "additional_chat_templates/tool_use.jinja"}
    if templates := {name: text for name, file in files.items() if (text := _text(folder / file))}:
        return templates
    stored = read_config(folder).get("chat_template") or _json(folder / "chat_template.json").get("chat_template", [])
    return {"default": stored} if isinstance(stored, str) else {entry["name"]: entry["template"] for entry in stored}


def _layout(templates: dict[str, str], config: Json, built_in: str | None) -> Layout | None:
    if built_in == "deepseek-v4":
        try:
            from .layouts import deepseek_v4
        except ImportError as error:
            raise _MissingPackage(
                "its chat layout needs the package deepseek-recipe, which is built only for macOS and for Linux "
                f"with glibc 2.28 or later; there, run `pip install 'deepseek-recipe>=0.2,<0.3'` ({error})"
            ) from None
        return deepseek_v4.render
    if built_in == "kimi-k3":
        return kimi_k3.render
    if not templates:
        return None
    variables = special_tokens.named(config)
    if "default" not in templates:
        raise LoadError(f"none of its chat templates ({', '.join(templates)}) is named default")
    default = ChatTemplate(templates["default"], variables)
    if "tool_use" not in templates:
        return default
    with_tools = ChatTemplate(templates["tool_use"], variables)
    return lambda conversation, options: (with_tools if conversation.tools else default)(conversation, options)


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig") if path.exists() else ""
    except UnicodeError as error:
        raise LoadError(explain_file(path) or f"{path} is not UTF-8: {error}") from None


def _json(path: Path) -> Json:
    try:
        return dict(json.loads(_text(path) or "{}"))
    except ValueError as error:
        raise LoadError(f"{path} is not a JSON object: {error}") from None
