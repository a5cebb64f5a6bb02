"""The catalogue's servers on real models: what relations cannot see is caught, and no correct server is accused."""

from dataclasses import replace
from functools import cache

import pytest

from servers import kit
from servers.changes import around
from servers.correct import COUNTING_OTHERWISE
from servers.faults import FAULTS
from support.real_models import twelve_sources
from support.sampling import is_sampled
from support.suite import findings, run_suite
from tokenproof.exact import from_files
from tokenproof.exact.records import recorded_models
from tokenproof_reference import DEMOS, LoadError, load_model, read_config, serving

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("real-models")]

GLM, NEMOTRON, MIMO = "GLM-5.2-3BIT-REAP", "Nemotron3Ultra-3BIT-REAP", "MiMo-V2.5-W8A16"
# The other two recorded ids have the vocabulary of one of these.
MODELS = [str(model) for model in recorded_models() if not model.startswith(("DeepSeek-V4-Pro", "Kimi-K2.6"))]
MODELS.sort(key=lambda model: model != GLM)
EXACT_FAULTS = [fault for fault in FAULTS if "exact" in fault.needs]
loaded_once = cache(load_model)


class EitherDemo(str):
    """A real id that passes for both demo ids, as some faults are confined to one of those."""

    __hash__ = str.__hash__

    def __eq__(self, other):
        return other in tuple(DEMOS) or str(self) == other


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    sources = twelve_sources(tmp_path_factory.mktemp("twelve"))
    models = {folder: model for model, folder in sources.items() if model in MODELS}
    load_files, kept = from_files.load_files, {}

    def load_files_once(settings, ids):
        if ids[0] not in kept:
            kept[ids[0]] = load_files(settings, ids)
        return kept[ids[0]]

    def config_with_begin_and_end(folder):
        """Some faults read these tokens from the config, which not all of the folders have."""
        token = loaded_once(models[str(folder)], str(folder)).vocabulary.special_spellings()[0]
        return {"bos_token": token, "eos_token": token} | read_config(folder)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(from_files, "load_model", loaded_once)
        patch.setattr(from_files, "load_files", load_files_once)
        patch.setattr(from_files, "tokenizer_mistakes", lambda *_: ())  # slow, and only names a cause
        patch.setattr("servers.changes.read_config", config_with_begin_and_end)
        yield sources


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

    return run_suite(is_wanted, target=url, api_key=kit.KEY, models=[model], **options)


def is_caught(url, model, **options):
    report = check_exact(url, model, **options)
    if not report.problems and any("got no count" in result.reason for result in report.results):
        # A real template raises on some of these mistakes. Refusals are for the written cases to judge.
        options |= {"target": url, "api_key": kit.KEY, "models": [model]}
        report = run_suite(lambda check: check.case.rule == "tools.history" and not check.case.tags, **options)
    assert all(problem.finding.rule for problem in report.problems), findings(report)
    return any(problem.status == "broken" for problem in report.problems)


def test_files_catch_every_fault_and_recorded_counts_nine_in_ten(folders):
    caught, missed, unseen = [], [], []
    for fault in EXACT_FAULTS:
        is_seen_with_files = False
        for model in fault.models if "kimi" in fault.needs else MODELS:
            if is_seen_with_files and not is_sampled(f"{fault.name} {model}", one_in=5):
                continue
            if not (server := server_of(fault, model, folders[model])):
                continue
            with serving(server) as url:
                by_records = is_caught(url, model)
                # Files are slower, so they are tried where they can tell something new.
                by_files = by_records and is_seen_with_files
                by_files = by_files or is_caught(url, model, tokenizers={model: folders[model]})
            assert by_files or not by_records, (fault.name, model)
            is_seen_with_files |= by_files
            if by_files:  # otherwise the mistake moves no count of this model
                (caught if by_records else missed).append((fault.name, model))
        if not is_seen_with_files:
            unseen.append(fault.name)
    print(f"{len(EXACT_FAULTS)} faults. Of the pairs of fault and model, records catch {len(caught)} and miss {missed}")
    assert not unseen
    assert len(caught) >= 9 * len(missed), missed
    assert len({name for name, _ in missed}) <= len(EXACT_FAULTS) // 10, missed


@pytest.mark.parametrize("model", [model for model in MODELS if model != MIMO])
def test_recorded_counts_accuse_no_correct_server(folders, model):
    # These three are written for the demo templates, or for a prompt that is one string.
    unsuited = {"last-assistant-turn-continued", "arguments-as-compact-string"}
    if model not in (GLM, NEMOTRON):
        unsuited.add("plain-spellings-in-messages")
    for subject in COUNTING_OTHERWISE:
        if subject.name not in unsuited and not subject.name.startswith("template-"):
            with serving(server_of(subject, model, folders[model])) as url:
                report = check_exact(url, model)
            assert not report.problems, f"{subject.name}: {findings(report)}"
            assert {result.status for result in report.results} == {"passed"}, subject.name
