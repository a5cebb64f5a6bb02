"""An exchange as people see it: an excerpt of each side and a curl command, without any secret."""

import base64
import gzip
import re
import shlex

from ..model.exchange import Answer, Exchange, Request
from ..model.report import Evidence
from ..text import excerpt
from .address import Address

INLINE_BODY_BYTES = 700
_KEY_IN_SHELL = {
    "{key}": "${TOKENPROOF_API_KEY}",
    "{key-cut}": "${TOKENPROOF_API_KEY%?}",
    "{key-swapped}": '$(printf %s "$TOKENPROOF_API_KEY" | tr a-zA-Z A-Za-z)',
}


def hide_secrets(target: Address, text: str) -> str:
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


def quoted(target: Address, text: object, limit: int = 300) -> str:
    """Text that came from the target, fit to show."""
    return excerpt(hide_secrets(target, str(text)[:16384]), limit)


def describe(target: Address, answer: Answer) -> str:
    if answer.breakdown:
        return quoted(target, answer.text)
    if answer.location:
        return f"{answer.status}, a redirect to {quoted(target, answer.location)} (not followed)"
    kind = "an HTML page: " if "html" in answer.media_type else ""
    return f"{answer.status} {kind}{quoted(target, answer.text.strip())}"


def evidence(target: Address, name: str, exchange: Exchange) -> Evidence:
    request, answer = exchange.request, describe(target, exchange.answer)
    line = f"{target.routes[request.route].method} {target.url_of(request)}"
    if request.private:
        return Evidence(name, f"{line} (an entry of your corpus, not shown)", answer, "")
    body = request.body[:1500].decode(errors="replace")
    if request.size > 1500:
        body += f" … ({request.size:,} bytes)"
    return Evidence(name, f"{line} {excerpt(body, 2000)}".strip(), answer, curl(target, request))


def curl(target: Address, request: Request) -> str:
    words = ["curl -sS", shlex.quote(target.url_of(request))]
    if target.settings.ca_bundle:
        words.append(f"--cacert {shlex.quote(target.settings.ca_bundle)}")
    headers, has_body = target.headers_of(request), target.routes[request.route].method == "POST"
    if has_body and "content-type" not in headers:
        words.append("-H content-type:")  # or curl sends one of its own
    if request.chunked:
        headers["transfer-encoding"] = "chunked"
    configured = {name.lower(): value for name, value in target.settings.headers.items()}
    for name, value in headers.items():
        if configured.get(name) == value:
            words.append(f'-H "{name}: ${name.upper().replace("-", "_")}"')
        else:
            words.append(f"-H {_in_shell(f'{name}: {value}' if value else f'{name};')}")
    if not has_body:
        return " ".join(words)
    if _fits_a_command(request.body) and not request.padding:
        return " ".join([*words, "--data-binary", shlex.quote(request.body.decode())])
    return " ".join([_printing(request), "|", *words, "--data-binary @-"])


def _in_shell(header: str) -> str:
    if "{key" not in header or re.search(r'["$`\\!]', header):
        return shlex.quote(header)
    for placeholder, expression in _KEY_IN_SHELL.items():
        header = header.replace(placeholder, expression)
    return f'"{header}"'


def _fits_a_command(body: bytes) -> bool:
    if len(body) > INLINE_BODY_BYTES:
        return False
    text = body.decode(errors="replace")
    return text.isprintable() and "\ufffd" not in text and not text.startswith("@")


def _printing(request: Request) -> str:
    """A command that prints the body."""
    if request.padding:
        spaces = f"head -c {request.padding} /dev/zero | tr '\\0' ' '"
        return f"{{ {_printing_bytes(request.body[:-1])}; {spaces}; {_printing_bytes(request.body[-1:])}; }}"
    return _printing_bytes(request.body)


def _printing_bytes(content: bytes) -> str:
    if _fits_a_command(content):
        return f"printf %s {shlex.quote(content.decode())}"
    # A long body is mostly one stretch repeated, which a second pass shrinks again.
    packed = gzip.compress(gzip.compress(content, 6, mtime=0), mtime=0)
    return f"printf %s {base64.b64encode(packed).decode()} | base64 -d | gunzip | gunzip"
