"""The suite against the broken and the correct servers of tests/servers."""

from servers import kit
from tokenproof.client import pacing
from tokenproof.spec.expansion import expand
from tokenproof_reference.server import serving

from .suite import is_small, run_suite

_EXPANDED = {}


def expand_once(case, route, routes, model, nonce, **let):
    """Hundreds of runs would each expand the same bundled cases."""
    key = case, route.name, model("published")
    if key in _EXPANDED:
        return _EXPANDED[key]
    expanded = expand(case, route, routes, model, nonce, **let)
    if expanded.suits_any_model and not {"large", "generated"} & set(case.tags):
        _EXPANDED[key] = expanded
    return expanded


def check(subject, monkeypatch, exact=False, **settings):
    if "minute" in subject.needs:
        monkeypatch.setattr(kit, "MINUTE", 3.0)
        monkeypatch.setattr(pacing, "MINUTE", 3.0)
    monkeypatch.setattr("tokenproof.client.sender.PAID_A_MINUTE", 100_000)
    monkeypatch.setattr("tokenproof.client.sender.WAITS_WHILE_UNAVAILABLE", (0.01,) * 5)
    monkeypatch.setattr("tokenproof.checks.image_fetching.BACKGROUND_FETCH_SECONDS", 0.2)
    if "profile" not in settings:
        monkeypatch.setattr("tokenproof.checks.checker.expand", expand_once)
    with serving(subject.app()) as url:
        url += getattr(subject, "prefix", "")
        return run_suite(
            target=url,
            api_key=kit.KEY,
            models=list(subject.models),
            tokenizers={model: subject.sources()[model] for model in subject.models} if exact else {},
            unavailable_model=kit.UNAVAILABLE,
            level="should",
            paid=True,
            balance={"url": f"{url}/balance", "wait": 0.05},
            listener={"url": "http://127.0.0.1:0"},
            **settings,
        )


def whole_run(fault, monkeypatch):
    """Every rule. The cases of a megabyte or more take most of the time, so they run only if no other case fails."""
    exact = "exact" in fault.needs
    if not fault.rule.startswith("limits.") and fault.rule != "errors.too-large":
        report = check(fault, monkeypatch, exact, select=is_small)
        if report.problems:
            return report
    return check(fault, monkeypatch, exact)
