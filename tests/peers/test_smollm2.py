"""The suite against the reference on a real vocabulary."""

import pytest

from support.peer_runs import KEY, MODEL, check
from support.real_models import SMOLLM2
from support.suite import findings, rule
from tokenproof_reference import App, Catalog, Counter, serving


@pytest.mark.parametrize("own_template", [False, True])
def test_the_reference_on_smollm2(smol, own_template):
    sources = {MODEL: SMOLLM2 if own_template else str(smol)}
    with serving(App(Counter(Catalog(sources, only=sources)), KEY)) as url:
        report = check(url, level="should", tokenizers=sources if own_template else {})
    assert not report.problems, findings(report)
    assert rule(report, "tools.definitions").status == ("not applicable" if own_template else "passed")
