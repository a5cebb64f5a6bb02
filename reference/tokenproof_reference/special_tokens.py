"""The special tokens that a model's settings name, read by the rules of transformers."""

from typing import Any

from .conversation import Json

_STANDARD = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
_EXTRA, _OLD_EXTRA = "extra_special_tokens", "additional_special_tokens"


def merged_config(config: Json, token_map: Json, added_ids: Json) -> Json:
    """tokenizer_config.json, special_tokens_map.json and added_tokens.json as one.

    In the result each named token is a key that ends in `_token`, and `extra_special_tokens` lists the others.
    """
    config = dict(config)
    if _OLD_EXTRA in config and not config.get(_EXTRA):
        config[_EXTRA] = config.pop(_OLD_EXTRA)
    own = {name: token for name, token in config.items() if name not in _STANDARD and _is_named(name, token)}
    if isinstance(config.get(_EXTRA), dict):
        own |= config.pop(_EXTRA)
    # Only a config from before `added_tokens_decoder` leaves anything to the two other files.
    is_old = "added_tokens_decoder" not in config
    if is_old:
        if isinstance(token_map.get(_EXTRA), list):
            token_map = {**token_map, _EXTRA: [*(config.get(_EXTRA) or ()), *token_map[_EXTRA]]}
        config |= token_map
        if isinstance(config.get(_EXTRA), dict):
            own |= config.pop(_EXTRA)
    config[_EXTRA] = config.get(_EXTRA, config.pop(_OLD_EXTRA, None)) or []
    if is_old and added_ids:
        special = {spelling(token) for token in listed(config)}
        config["older_added_tokens"] = {
            number: {"content": content, "special": content in special, "normalized": content not in special}
            for content, number in added_ids.items()
        }
    config[_EXTRA] = [*config[_EXTRA], *(token for name, token in own.items() if not name.endswith("_token"))]
    return config | own


def named(config: Json) -> dict[str, str]:
    """What a template knows as `bos_token` and so on."""
    return {name: spelling(token) for name, token in config.items() if _is_named(name, token)}


def listed(config: Json) -> list[str | Json]:
    """Every special token, as a spelling or with its flags, in the order in which new ones get their ids."""
    names = [*_STANDARD, *(name for name in config if name not in _STANDARD)]
    return [*(config[name] for name in names if _is_named(name, config.get(name))), *config.get(_EXTRA, ())]


def spelling(token: str | Json) -> str:
    return token if isinstance(token, str) else str(token["content"])


def _is_named(name: str, token: Any) -> bool:
    return name.endswith("_token") and isinstance(token, str | dict)
