"""The lint of the bundled cases, and the errors that a user's own cases get."""

import io
import json
from collections import Counter
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from PIL import Image

from support.suite import ROOT
from tokenproof.checks.properties import generated_cases
from tokenproof.checks.runner import PROCEDURES
from tokenproof.errors import SetupError
from tokenproof.routes import provider_routes
from tokenproof.routes.messages_format import to_messages_format
from tokenproof.schemas import schemas, violation
from tokenproof.settings import Settings
from tokenproof.spec.api import api, provider_models, rules
from tokenproof.spec.cases import bundled_cases, rules_without_a_check
from tokenproof.spec.expansion import sample
from tokenproof.spec.images import ENCODINGS, image_file
from tokenproof.spec.plan import all_cases, make_plan
from tokenproof.spec.recipes import RecipeError
from tokenproof.spec.relations import RELATIONS, read_relation
from tokenproof_reference.registry import PINS

CASE = """\
- id: greeting
  rule: text.empty
  endpoint: tokenize
  requests:
    one: {text: ""}
  expect:
    - count: {of: one, exactly: 0}
"""


def own_cases(text, name="mine.yaml"):
    Path("own").mkdir(exist_ok=True)
    Path("own", name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return all_cases(Settings(cases=["own"]))[len(bundled_cases()) :]


def test_every_rule_has_a_check_or_a_reason():
    assert rules_without_a_check(bundled_cases()) == []
    assert rules_without_a_check(case for case in bundled_cases() if case.rule != "text.empty") == ["text.empty"]


def test_every_case_expands_to_valid_requests_or_names_code_that_exists():
    for case in bundled_cases():
        if case.property:
            assert callable(getattr(generated_cases, case.property))
        elif case.procedure:
            assert case.procedure in PROCEDURES
        else:
            for endpoint in ("tokenize", "count_tokens") if case.endpoint == "both" else [case.endpoint]:
                largest = max(request.size for request in sample(case, provider_routes()[endpoint]).requests.values())
                assert largest < 900_000 or "large" in case.tags, case.id


def test_the_schema_and_the_code_know_the_same_relations():
    assert schemas()["cases"]["$defs"]["relation"]["properties"].keys() == RELATIONS.keys()
    with pytest.raises(RecipeError, match="no relation is called exceeds"):
        read_relation({"exceeds": ["a", "b"]})


def test_a_case_for_some_models_meets_each_model_and_each_variant_meets_two():
    dealt = [check for check in make_plan(Settings(target="http://x.invalid")).checks if check.case.models == "some"]
    for family in {check.case.family for check in dealt}:
        assert {check.model for check in dealt if check.case.family == family} == set(provider_models()), family
    assert min(Counter((check.case.id, check.endpoint) for check in dealt).values()) == 2


def test_rules_and_errors_agree():
    assert {rule.level for rule in rules().values()} == {"must", "should"}
    assert {error.rule for error in api().errors.values()} <= rules().keys()
    assert sorted(api().models) == sorted(PINS)


@pytest.mark.parametrize("name", schemas())
def test_schema_is_json_schema_2020_12(name):
    Draft202012Validator.check_schema(json.loads((ROOT / "schemas" / f"{name}.json").read_text("utf-8")))


def test_the_two_error_shapes_exclude_each_other():
    openai = {"error": {"type": "api_error", "message": "down"}}
    anthropic = {"type": "error", **openai}
    assert not violation("openai-error", openai) and violation("anthropic-error", openai)
    assert not violation("anthropic-error", anthropic) and violation("openai-error", anthropic)


@pytest.mark.parametrize("size", [(1, 1), (309, 85), (7, 3)])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_image_decodes_to_its_size(encoding, size):
    padding = 70_000 * encoding.startswith(("png", "jpeg"))
    data = image_file(size, encoding, padding)
    with Image.open(io.BytesIO(data)) as image:
        image.load()
        assert (image.size, image.format.lower()) == (size, encoding.partition("-")[0])
    assert len(data) > padding


def test_a_round_in_the_messages_format():
    call = {"id": "c1", "type": "function", "function": {"name": "f", "arguments": '{"a": 1}'}}
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:image/gif;base64,R0lG"}}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "done"},
    ]
    tools = [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}]
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": "R0lG"}}
    assert to_messages_format({"messages": messages, "tools": tools}) == {
        "system": "Be brief.",
        "tools": [{"name": "f", "input_schema": {"type": "object"}}],
        "messages": [
            {"role": "user", "content": [image]},
            {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "f", "input": {"a": 1}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "done"}]},
        ],
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_own_case_reads_alike_however_it_is_saved(encoding):
    (case,) = own_cases(CASE.replace('""', "é no 06:12").replace("\n", "\r\n").encode(encoding), "Mine.YML")
    assert (case.id, case.source) == ("Mine/greeting", str(Path("own/Mine.YML:1")))
    assert json.loads(sample(case, provider_routes()["tokenize"]).requests["one"].body) == {
        "model": "MODEL",
        "text": "é no 06:12",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CASE + CASE, r"mine.yaml:8: the id mine/greeting is already taken"),
        (CASE.replace("  rule: text.empty\n", ""), r"mine.yaml:1: .*'rule' is a required property"),
        (
            CASE.replace("text.empty", "text.emtpy"),
            r"mine.yaml:2: no rule is called text.emtpy \(did you mean text.empty",
        ),
        (CASE.replace("expect:", "expects:"), r"mine.yaml:6: .*did you mean expect\?"),
        (CASE.replace("of: one", "of: two"), "must be both under `requests` and under `expect`"),
        (CASE.replace('text: ""', "text: 7"), "the request one is not valid for tokenize: text: 7 is not of type"),
        (CASE.replace('""', "{$wrods: 3}"), r"no recipe is called \$wrods \(did you mean \$words"),
        (CASE.replace('""', "{$repeat: {text: ab, times: 9999999999}}"), "at most"),
        (CASE.replace('""', "{$use: loop}") + "  let: {loop: {$use: loop}}\n", "by way of itself"),
        (CASE.replace('text: ""', "$http: {endpoint: chat}"), "costs money"),
        (CASE + "    - survives: [one]\n", "one relation needs the count of one, and another lets it be refused"),
        (CASE.replace("text.empty", "txet.empty"), "no rule is called txet.empty"),
        (CASE.replace('text: ""', "messages: [{role: user, content: [{$image: {size: [14000, 14000]}}]}]"), "at most"),
        (CASE.replace("  endpoint", "\tendpoint"), "mine.yaml:3: .*not tabs"),
        (CASE + "  rule: text.any\n", "mine.yaml:8: the key rule is given twice"),
        ("[" * 100_000, "nesting depth"),
        (
            "- &a [x, x, x, x, x, x, x, x, x]\n"
            + "".join(f"- &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)),
            "with aliases expanded",
        ),
        (CASE.replace('""', "é").encode("cp1252"), "save the file as UTF-8"),
    ],
    ids=lambda value: value[-30:] if len(value) < 100 else "",
)
def test_a_wrong_case_gets_its_cause(text, message):
    with pytest.raises(SetupError, match=message):
        own_cases(text)
