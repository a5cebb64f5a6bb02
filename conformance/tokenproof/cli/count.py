import sys
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from pathlib import Path

from tokenproof_reference import ApiError, Catalog, Counter, LoadError
from tokenproof_reference.conversation import Conversation
from tokenproof_reference.model import Model
from tokenproof_reference.upload import MAX_BODY_BYTES
from tokenproof_reference.wire.body import decode

from . import options
from ..errors import SetupError, as_setup_error
from ..files import decoded, read_bytes, read_limited
from ..settings import load_settings
from ..spec.formats import is_messages_format
from ..text import printable


def run(arguments: Namespace) -> int:
    sources = load_settings(options.given(arguments)).tokenizers
    price = None if arguments.price is None else _price(arguments.price)
    counter, names, total = Counter(Catalog(sources)), arguments.files or ["-"], 0
    if len(arguments.model) > 1:
        raise SetupError("count takes one --model")
    model_id = next(iter(arguments.model or (sources if len(sources) == 1 else ())), None)
    if not (model_id or arguments.request):
        raise SetupError("name the model with --model")
    for name in names:
        label = "standard input" if name == "-" else printable(name)
        content = (
            read_limited(sys.stdin.buffer, MAX_BODY_BYTES, label)
            if name == "-"
            else read_bytes(Path(name), MAX_BODY_BYTES)
        )
        with as_setup_error(ApiError, LoadError, about=label):
            model, counted = _parsed(counter, decoded(content, label), model_id, arguments.request)
            total += (count := model.count(counted))
            if isinstance(counted, str) and not arguments.request and b"\r\n" in content:
                print(f"tokenproof: {label} has CRLF line ends, which are counted as they are", file=sys.stderr)
            if arguments.show_prompt:
                prompt = counted if isinstance(counted, str) else "".join(text for text, _ in model.prompt(counted))
                print("\n".join(map(printable, prompt.split("\n"))) if sys.stdout.isatty() else prompt)
            print(f"{count}\t{label}" if len(names) > 1 else count)
            for part, tokens in _breakdown(model, counted).items() if arguments.breakdown else ():
                print(f"  {part:<7}{tokens:>9}")
    if len(names) > 1:
        print(f"{total}\ttotal")
    if price is not None:
        print(f"cost {(total * price / 1_000_000).normalize():f}")
    return 0


def _price(text: str) -> Decimal:
    with suppress(InvalidOperation):
        if 0 <= Decimal(text) < 10**12:
            return Decimal(text)
    raise SetupError(f"--price takes a number such as 0.35, not '{printable(text)}'")


def _parsed(counter: Counter, text: str, model_id: str | None, is_request: bool) -> tuple[Model, str | Conversation]:
    body = decode(text) if is_request else {"text": ""}
    if not isinstance(body, dict):
        raise ApiError(400, "a request is a JSON object")
    body["model"] = model_id or body.get("model")
    if not isinstance(body["model"], str) or not counter.catalog.find(body["model"]):
        raise ApiError(400, f"no files are known for the model {body['model']}: give --model, or --tokenizer ID=SOURCE")
    request = counter.parse("count_tokens" if is_messages_format(body) else "tokenize", body)
    model = counter.catalog.load(counter.resolve(request)).result()
    # The API's limit on `text` is no reason to refuse a file.
    return model, (request.input or "") if is_request else text


def _breakdown(model: Model, counted: str | Conversation) -> dict[str, int]:
    """By taking the parts away one after another, so the shares add up. A system prompt may replace a longer one."""
    if isinstance(counted, str):
        return {"text": model.count(counted)}
    turns = [message for message in counted.messages if message["role"] != "system"]
    whole, imageless = model.count(counted), model.count(replace(counted, images=[]))
    toolless = model.count(Conversation(counted.messages))
    bare = model.count(Conversation(turns)) if turns else 0
    return {"system": toolless - bare, "tools": imageless - toolless, "turns": bare, "images": whole - imageless}
