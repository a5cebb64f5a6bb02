"""The reference is never accused on a real model's files."""

import pytest

from support.real_models import twelve_sources
from support.suite import findings, run_suite
from tokenproof.checks.runner import perform
from tokenproof.checks.session import Session
from tokenproof.plan import make_plan
from tokenproof.settings import Settings
from tokenproof_reference import Catalog, Counter
from tokenproof_reference.app import App
from tokenproof_reference.server import serving

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("real-models")]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    sources = twelve_sources(tmp_path_factory.mktemp("twelve"))
    with serving(App(Counter(Catalog(sources, only=sources)), "key")) as url:
        yield {"target": url, "api_key": "key", "level": "should"}, sources


@pytest.mark.parametrize("exact", [False, True], ids=["relations", "exact"])
def test_the_whole_suite(served, exact):
    settings, sources = served
    report = run_suite(**settings, tokenizers=sources if exact else {})
    assert not report.problems, findings(report)
    assert sum(entry.status == "passed" for entry in report.rules) == 43 + 2 * exact


def test_the_properties_over_twenty_seeds(served):
    settings, sources = served
    plan = make_plan(Settings(**settings, tokenizers=sources))
    with Session(plan) as session:
        for seed in range(1, 21):
            session.settings = Settings(**settings, seed=seed, examples=10)
            for check in filter(lambda check: check.case.property, plan.checks):
                result = perform(session, check)
                assert (result.status, result.findings) == ("passed", []), f"{check.id}, seed {seed}"
