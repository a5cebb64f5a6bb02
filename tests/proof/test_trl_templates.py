"""The reference is not accused for what a real chat template does. The templates are those of the trl package."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.suite import findings
from support.templates import MODEL, folder_with, printed_config, suite_on, with_status
from tokenproof.checks import template_limits
from tokenproof.checks.template_habits import known_traits
from tokenproof.routes import NotOnRoute, provider_routes
from tokenproof.spec.api import provider_models
from tokenproof.spec.cases import bundled_cases
from tokenproof.spec.expansion import sample
from tokenproof_reference import ApiError, Conversation, load_model, parse

pytestmark = pytest.mark.slow

TOOLS, HISTORY = "tools.definitions", "tools.history"
# The rules to declare not applicable, as read from each template. These have every habit between them.
CHOSEN = {
    "deepseek_r1_distill": [TOOLS, HISTORY],
    "deepseekv3": [TOOLS],
    "gemma": [TOOLS, HISTORY],
    "gemma3": [TOOLS, HISTORY],
    "gemma4_v2": [],
    "gptoss": [],
    "inkling": [],
    "llama3_1": [],
    "mistral_medium_3_5": [],
    "mistral_nemo": [],
    "phi4": [TOOLS, HISTORY],
    "qwen3_coder_v2": [],
    "qwen3_vl": [],
}


def trl_folder():
    """The package is only read, so it may be installed without its requirements."""
    if named := os.environ.get("TOKENPROOF_TRL"):
        return Path(named, "chat_templates")
    spec = find_spec("trl")
    return Path(spec.origin).with_name("chat_templates") if spec else None


def names():
    if trl_folder() and os.environ.get("TOKENPROOF_ALL_TEMPLATES"):
        return list(dict.fromkeys([*CHOSEN, *sorted(path.stem for path in trl_folder().glob("*.jinja"))]))
    return list(CHOSEN)


@cache
def conversations():
    """Those of the written cases."""
    found = {}
    for case in bundled_cases():
        if not (case.procedure or case.property or {"large", "paid"} & set(case.tags)):
            with suppress(NotOnRoute, ApiError):
                expanded = sample(case, provider_routes()["tokenize" if case.endpoint == "both" else case.endpoint])
                for request in map(expanded.requests.get, expanded.valid):
                    if request.value and isinstance(chat := parse(request.endpoint, request.value).input, Conversation):
                        found[repr((chat.messages, chat.tools))] = chat
    return list(found.values())


def digest_of_prompts(folder):
    model, digest = load_model(MODEL, folder), hashlib.sha256()
    for chat in conversations():
        try:
            digest.update(repr(model.prompt(chat)).encode())
        except ApiError:
            digest.update(b"refused")
    return digest.digest()


FIRST_WITH_DIGEST = {}


@pytest.fixture(params=names())
def name(request):
    if not trl_folder():
        pytest.skip("needs the trl package, or its folder in TOKENPROOF_TRL")
    return request.param


@pytest.fixture
def folder(name, tmp_path):
    folder = folder_with((trl_folder() / f"{name}.jinja").read_text("utf-8"), tmp_path / "model")
    if os.environ.get("TOKENPROOF_ALL_TEMPLATES"):
        first = FIRST_WITH_DIGEST.setdefault(digest_of_prompts(folder), name)
        if first != name and name not in CHOSEN:
            pytest.skip("gives the same prompts as an earlier template")
    return folder


@pytest.fixture
def habits_met(monkeypatch):
    met, fitting_habit = [], template_limits.fitting_habit

    def noted(*arguments):
        met.append(fitting_habit(*arguments))
        return met[-1]

    monkeypatch.setattr(template_limits, "fitting_habit", noted)
    return met


def test_the_reference_is_not_accused(name, folder, habits_met, monkeypatch):
    seed = {"seed": names().index(name), "examples": 8}  # each template meets other generated cases
    with suite_on({MODEL: folder}, monkeypatch) as run:
        with_files = run(tokenizers={MODEL: folder}, level="should", **seed)
        assert not with_files.problems, findings(with_files)
        assert with_files.verified[0].template

        report = run(**seed)
        broken = with_status(report, "broken")
        config = printed_config(broken[0]) if broken else {"not_applicable": []}
        assert config, findings(report)
        assert all(printed_config(finding) == config for finding in broken), findings(report)
        rules = [finding.rule for finding in broken]
        assert rules.count(TOOLS) <= 1, findings(report)
        assert rules.count(HISTORY) <= 2, findings(report)  # calls, and results
        declared = [entry["rule"] for entry in config["not_applicable"]]
        assert declared == sorted(set(rules)) == CHOSEN.get(name, declared), findings(report)

        for each in report, run(**config, **seed) if broken else report:
            assert all("--tokenizer" in problem.finding.detail for problem in each.problems), findings(each)
        assert each.exit_status == 0, findings(each)
    assert not [habit.says for habit in known_traits().habits if habit.seen_in == name and habit not in habits_met]


def test_each_habit_is_seen_in_a_chosen_template():
    assert {habit.seen_in for habit in known_traits().habits} <= {*CHOSEN, *map(str, provider_models())}
