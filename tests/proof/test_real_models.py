"""The reference is never accused on a real model's files."""

import pytest

from support.real_models import twelve_sources
from support.sampling import EXHAUSTIVE
from support.suite import findings, run_suite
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
    assert sum(entry.status == "passed" for entry in report.rules) == 42 + 2 * exact
    verified = [sum(bool(getattr(model, part)) for model in report.verified) for part in ("tokenizer", "template")]
    assert (report.colour, verified) == ("green", [12, 12] if exact else [8, 6])


@pytest.mark.parametrize("seed", range(1, 21 if EXHAUSTIVE else 4))
def test_the_properties_and_the_dealt_cases_under_other_seeds(served, seed):
    report = run_suite(lambda check: check.case.property or check.case.models == "some", **served[0], seed=seed)
    assert not report.problems, findings(report)
    assert "passed" in {result.status for result in report.results}
