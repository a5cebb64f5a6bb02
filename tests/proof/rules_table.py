"""Writes docs/rules.md from the suite's own data. From tests/: python -m proof.rules_table"""

from collections import Counter, defaultdict

from servers.faults import FAULTS
from support.suite import ROOT
from tokenproof.routes import provider_routes
from tokenproof.spec.api import BASELINE_RULE, api, rules
from tokenproof.spec.cases import bundled_cases
from tokenproof.spec.expansion import sample
from tokenproof.spec.relations import Refused

PAGE = ROOT / "docs" / "rules.md"
ENDPOINTS = ("tokenize", "count_tokens")
TEMPLATE = """\
# The rules

<!-- Generated from cases/. To change the text, edit tests/proof/rules_table.py; from tests/, run: \
python -m proof.rules_table -->

This is Shannon AI's token-counting API, as the suite checks it. A **must** is stated by the API's documentation. A
**should** is implied by it, or real clients depend on it; breaking one is a warning, unless you give `--level=should`.
Other [profiles](profiles.md) use only some of these rules.

## Endpoints

| Request | Body | Reply |
|---|---|---|
| `POST /v1/tokenize` | `model`, and either `text` or Chat Completions `messages` with optional `tools` | \
`{{"model": "ID", "tokens": 12}}` |
| `POST /v1/messages/count_tokens` | An Anthropic Messages body: `model`, `messages`, and optional `system` and \
`tools` | `{{"input_tokens": 12}}` |
| `GET /v1/models` | | `{{"data": [{{"id": "ID", "endpoints": ["/v1/tokenize", "/v1/messages/count_tokens"]}}]}}` |

The first two are called tokenize and count_tokens below. A reply may have further fields. The key comes as
`Authorization: Bearer KEY`, and on count_tokens also as `x-api-key: KEY`. [`schemas/`](../schemas) has a JSON Schema
for each body.

## Models

{rules[models]}

The expected models are the twelve hosted ones, unless `--model` names others:

```text
{models}
```

Shannon AI's other ids, such as `shannon-3`, get [the error for an unknown model](#errors). So should an id with spaces
around it.

## Counts

{rules[reply count text]}

An integer is `3`, not `3.0` or `"3"`. No context window limits a count.

## Messages and tools

{rules[roles tools blocks system]}

- No content means `""` or `[]`, and on tokenize also null or no `content` key. A message with only an image, or only a
  tool call, is not empty.
- It is only a should that a system message counts when it is not the first message, and that one text part counts
  exactly as its string does.
- What the model's own template drops is rightly not counted: see [Templates](templates.md).

## Images

{rules[image]}

An inline image is base64 data or a `data:` URL, in a message or in a tool result. One of 1024 × 768 weighs
37 × 28 = 1,036 tokens. Take images out before the chat template runs, as it might add markers around them.

## Clients

{rules[compat parity]}

- A real request may hold `metadata`, `top_k`, `cache_control` and earlier `thinking` blocks.
- Clients may add `?beta=true`, send either key header, and leave out `anthropic-version`.
- The newer blocks include `redacted_thinking`, `document`, `search_result` and `tool_reference`. Plain text in a
  document or a search result should count.

## Cost

{rules[usage free]}

The `usage` rules hold for inline images only, since a real request downloads an image's URL. An absent
`cache_read_input_tokens` is 0.

## Limits

{rules[limits]}

The body's limit is {body_limit:,} bytes, with `Content-Length` or in chunks. A list as `text` gets 422. A list of
conversations may get 422 or 400. The next section has the errors in full.

## Errors

{rules[errors]}

An error has one of two shapes. The OpenAI shape must not have the top-level `type`.

| Shape | Body |
|---|---|
| OpenAI | `{{"error": {{"type": "TYPE", "message": "MESSAGE"}}}}` |
| Anthropic | `{{"type": "error", "error": {{"type": "TYPE", "message": "MESSAGE"}}}}` |

{errors}

- `MODEL` is the id as it was sent.
- The required fields are `model` on tokenize, and `messages` on count_tokens. A `model` that is not a string may get
  the 422, or the 400 of an unknown model.
- `application/json; charset=utf-8` is a JSON content type.

## What is left open

The suite accepts any reasonable answer here. [The reference counter](reference.md#where-the-api-is-silent) shows one.

- Which error wins when a request has several faults.
- The status and message for broken JSON, an unknown role, an unreadable image, or no message to count.
- Whether tokenize takes the key in `x-api-key`.
- What an empty tool result adds.
- Some [choices that move a count](exact.md#choices-that-the-api-allows), such as what joins text parts and whether
  thinking is on.

## How each rule is checked

Each variant of a [case](cases.md) counts as one. The last column is the number of
[deliberately broken servers](proof.md) that the project's tests require to be caught under the rule.

{coverage}
"""


def table(heading, rows):
    lines = [f"| {' | '.join(map(str, row))} |" for row in (heading, *rows)]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])


def code(text):
    return f"`` {text} ``" if "`" in text else f"`{text}`"


class RuleTables:
    """A table of the rules whose ids start with the given words."""

    def __getitem__(self, families):
        rows = []
        for name, rule in rules().items():
            if name.partition(".")[0] in families.split():
                level = f"{rule.level}; should on {rule.should_on}" if rule.should_on else rule.level
                rows.append((code(name), level, rule.says))
        return table(("Rule", "Level", "Statement"), rows)


def demands():
    """For each error and endpoint, the rules whose cases accept no other answer."""
    found = defaultdict(set)
    for case in bundled_cases():
        if not any("refused" in relation for relation in case.expect):
            continue
        for endpoint in ENDPOINTS if case.endpoint == "both" else [case.endpoint]:
            for relation in sample(case, provider_routes()[endpoint]).relations:
                if isinstance(relation, Refused) and len(relation.errors) == 1:
                    found[relation.errors[0], endpoint].add(case.rule)
    return found


def message_of(error, endpoint):
    for word, text in (("", error.message), ("starts with ", error.starts), ("contains ", error.contains)):
        if text:
            ending = " and a space" if text.endswith(" ") else ""
            return word + code(text.format(endpoint=endpoint, model="MODEL").rstrip()) + ending
    return "any"


def error_table():
    demanded, rows = demands(), []
    for error in api().errors.values():
        endpoints_by_answer = defaultdict(list)
        for endpoint in ENDPOINTS:
            if (error, endpoint) in demanded:
                shape = "Anthropic" if error.anthropic and endpoint == "count_tokens" else "OpenAI"
                endpoints_by_answer[message_of(error, endpoint), shape].append(endpoint)
        for (message, shape), endpoints in endpoints_by_answer.items():
            names = {error.rule}.union(*(demanded[error, endpoint] for endpoint in endpoints))
            # Cases of other rules use a refusal only on the way to their own question.
            owners = [name for name in rules() if name in names and name.startswith(("models.", "limits.", "errors."))]
            where = endpoints[0] if len(endpoints) == 1 else "both"
            rows.append(
                (error.when, where, error.status, code(error.type), message, shape, ", ".join(map(code, owners)))
            )
    return table(("A request with", "On", "Status", "Type", "Message", "Shape", "Rules"), rows)


def coverage_table():
    faults, rows = Counter(fault.rule for fault in FAULTS), []
    for name in rules():
        own = [case for case in bundled_cases() if case.rule == name]
        written = Counter(case.path.name for case in own if not case.property)
        cases = ", ".join(f"{count} in [{file}](../cases/{file})" for file, count in written.items())
        generated = ", ".join(case.id.partition("/")[2] for case in own if case.property)
        if name != BASELINE_RULE:
            rows.append((code(name), cases, generated, faults[name]))
    return table(("Rule", "Written cases", "Generated cases", "Broken servers"), rows)


def page():
    return TEMPLATE.format(
        rules=RuleTables(),
        models="\n".join(api().models),
        body_limit=api().limits["body"],
        errors=error_table(),
        coverage=coverage_table(),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
