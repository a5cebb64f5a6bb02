"""An exchange as people see it: an excerpt of each side and a curl command, without any secret."""

import hashlib
import re
import shlex
from pathlib import Path

from ..files import write_atomically
from ..report.model import Evidence
from ..text import excerpt
from .exchange import Answer, Exchange, Request
from .target import Target

WORK_FOLDER = Path(".tokenproof")
INLINE_BODY_BYTES = 700
_KEY_IN_SHELL = {
    "{key}": "${TOKENPROOF_API_KEY}",
    "{key-cut}": "${TOKENPROOF_API_KEY%?}",
    "{key-swapped}": '$(printf %s "$TOKENPROOF_API_KEY" | tr a-zA-Z A-Za-z)',
}


def hide_secrets(target: Target, text: str) -> str:
    """Targets echo keys, whole or as the cases alter them."""
    settings = target.settings
    values = [*settings.headers.values(), *settings.balance.get("headers", {}).values()]
    secrets = {settings.api_key, *(part for value in values for part in (value, value.split(" ")[-1]) if len(part) > 7)}
    if len(settings.api_key) > 8:
        secrets.add(settings.api_key[:-1])
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        pattern = "".join(c if c.isalnum() else _escaped_anyhow(c) for c in secret)
        # A very short key is hidden only where it stands alone, or no message would be left.
        text = re.sub(pattern if len(secret) > 3 else rf"\b(?:{pattern})\b", "[key]", text, flags=re.IGNORECASE)
    return text


def _escaped_anyhow(character: str) -> str:
    """A pattern for it as it is, or as a URL, JSON, a program's string or HTML has it."""
    code = f"{ord(character):02x}"
    return rf"(?:%(?:25)?{code}|\\u00{code}|&#?\w{{2,6}};|\\{{0,3}}{re.escape(character)})"


def quoted(target: Target, text: object, limit: int = 300) -> str:
    """Text that came from the target, fit to show."""
    return excerpt(hide_secrets(target, str(text)[:16384]), limit)


def describe(target: Target, answer: Answer) -> str:
    if answer.failure:
        return quoted(target, answer.text)
    if answer.location:
        return f"{answer.status}, a redirect to {quoted(target, answer.location)} (not followed)"
    return f"{answer.status} {'an HTML page: ' * ('html' in answer.media_type)}{quoted(target, answer.text.strip())}"


def evidence(target: Target, name: str, exchange: Exchange) -> Evidence:
    request = exchange.request
    body = request.body[:1500].decode(errors="replace")
    if len(request.body) > 1500:
        body += f" … ({len(request.body):,} bytes)"
    line = f"{request.method} {target.url_of(request)} {excerpt(body, 2000)}"
    return Evidence(name, line.strip(), describe(target, exchange.answer), curl(target, request))


def curl(target: Target, request: Request) -> str:
    words = ["curl -sS", shlex.quote(target.url_of(request))]
    if target.settings.ca_bundle:
        words.append(f"--cacert {shlex.quote(target.settings.ca_bundle)}")
    headers = target.headers_of(request)
    if request.method == "POST" and "content-type" not in headers:
        words.append("-H content-type:")  # or curl sends one of its own
    configured = {name.lower(): value for name, value in target.settings.headers.items()}
    for name, value in headers.items():
        if configured.get(name) == value:
            words.append(f'-H "{name}: ${name.upper().replace("-", "_")}"')
        else:
            words.append(f"-H {_in_shell(f'{name}: {value}' if value else f'{name};')}")
    if request.method == "POST":
        words.append(f"--data-binary {shlex.quote(_inline(request.body) or f'@{_saved(request.body)}')}")
    return " ".join(words)


def _in_shell(header: str) -> str:
    if "{key" not in header or re.search(r'["$`\\!]', header):
        return shlex.quote(header)
    for placeholder, expression in _KEY_IN_SHELL.items():
        header = header.replace(placeholder, expression)
    return f'"{header}"'


def _inline(body: bytes) -> str:
    text = body.decode(errors="replace") if len(body) <= INLINE_BODY_BYTES else ""
    return text if text.isprintable() and "\ufffd" not in text and not text.startswith("@") else ""


def _saved(body: bytes) -> Path:
    path = WORK_FOLDER / "bodies" / f"{hashlib.sha256(body).hexdigest()[:16]}.json"
    if not path.exists():
        write_atomically(path, body)
        write_atomically(WORK_FOLDER / ".gitignore", "*\n")
    return path
