"""The faults that relations cannot see, on real models: files catch all, and recorded counts nine in ten."""

import json
import shutil
from dataclasses import replace
from functools import cache

import pytest

from servers import kit
from servers.changes import around
from servers.correct import COUNTING_OTHERWISE
from servers.faults import FAULTS
from support.real_models import WHOLE, twelve_sources
from support.suite import findings, run_suite
from tokenproof.checks import exact
from tokenproof.exact import from_files
from tokenproof.exact.records import recorded_models
from tokenproof_reference import DEMOS, LoadError, load_model, read_config, serving

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("real-models")]

GLM, MIMO = "GLM-5.2-3BIT-REAP", "MiMo-V2.5-W8A16"
# The other two recorded ids have the vocabulary of one of these.
MODELS = [model for model in dict.fromkeys([GLM, *WHOLE, MIMO]) if not model.startswith(("DeepSeek-V4-Pro", "Kimi-K2.6"))]
EXACT_FAULTS = [fault for fault in FAULTS if "exact" in fault.needs]
TEMPLATE_TOKENS = {"bos_token": "<s>", "eos_token": "</s>"}
loaded_once = cache(load_model)


class EitherDemo(str):
    """A real id that a fault which is confined to one demo model takes for that one."""

    __hash__ = str.__hash__

    def __eq__(self, other):
        return other in tuple(DEMOS) or str(self) == other


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return twelve_sources(tmp_path_factory.mktemp("twelve"))


@pytest.fixture(scope="module", autouse=True)
def _each_model_loaded_once():
    with pytest.MonkeyPatch.context() as patch:
        load, kept = from_files.load_files, {}

        def load_files(settings, models):
            if models[0] not in kept:
                kept[models[0]] = load(settings, models)
            return kept[models[0]]

        patch.setattr(from_files, "load_model", loaded_once)
        patch.setattr(from_files, "load_files", load_files)
        patch.setattr("servers.changes.read_config", with_template_tokens)
        yield


def with_template_tokens(folder):
    """Some faults read a begin or end token from the config, which not all of these folders have."""
    return TEMPLATE_TOKENS | read_config(folder)


def server_of(subject, model, folder):
    """None if the change cannot be made to this model, as a template's to one that has none."""
    server = kit.Server({model: folder})
    server.counter.catalog.build = lambda model_id: replace(loaded_once(model, folder), id=model_id)
    subject.change(server)
    around("counter.catalog.build", lambda build, model_id: build(EitherDemo(model_id)))(server)
    try:
        server.counter.catalog.load(model).result()
    except LoadError:
        return None
    return server


def check_exact(url, model, **options):
    def is_wanted(check):
        return check.case.procedure == "exact-texts" or (check.case.procedure == "exact-chats" and model != MIMO)

    return run_suite(is_wanted, target=url, api_key=kit.KEY, models=[model], level="should", **options)


def is_caught(report):
    assert all(problem.finding.rule for problem in report.problems), findings(report)
    return any(problem.finding.rule.startswith("count.own-") for problem in report.problems)


def test_files_catch_every_fault_and_recorded_counts_nine_in_ten(folders):
    caught, missed, unseen = [], [], []
    for fault in EXACT_FAULTS:
        is_seen_with_files = False
        for model in fault.models if "kimi" in fault.needs else MODELS:
            if not (server := server_of(fault, model, folders[model])):
                continue
            with serving(server) as url:
                report = check_exact(url, model)
                print("RESULT", fault.name, model[:8], [problem.finding.summary for problem in report.problems])
                if by_records := is_caught(report):
                    caught.append((fault.name, model))
                # What the files do not see either changes no count of this model.
                if not (by_records and is_seen_with_files):
                    with_files = check_exact(url, model, tokenizers={model: folders[model]})
                    print("  FILES", [problem.finding.summary for problem in with_files.problems])
                    by_files = is_caught(with_files)
                    assert by_files or not by_records, (fault.name, model)
                    is_seen_with_files |= by_files
                    if by_files and not by_records:
                        missed.append((fault.name, model))
        if not is_seen_with_files:
            unseen.append(fault.name)
    print(f"{len(EXACT_FAULTS)} faults; recorded counts catch {len(caught)} pairs of fault and model, and miss {missed}")
    assert not unseen
    assert len(caught) >= 9 * len(missed), missed
    assert len({name for name, _ in missed}) <= len(EXACT_FAULTS) // 10, missed
