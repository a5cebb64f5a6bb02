"""Each edit of a real model: folder against folder, baseline against folder, and baseline against a server."""

import gc
import json
import re
import shutil
from dataclasses import replace
from functools import cache, lru_cache

import pytest
from tokenizers import Tokenizer

from regression.demos import KEY
from regression.edits import CHANGES, NO_CHANGES, TOKENIZER, make_base
from support.real_models import models_folder
from support.sampling import is_sampled
from tokenproof.cli.main import main
from tokenproof.exact import model_files
from tokenproof.model.model_id import ModelId
from tokenproof.regression import measuring
from tokenproof.regression.local import Local
from tokenproof_reference import Catalog, Counter, loading, memory
from tokenproof_reference.app import App
from tokenproof_reference.server import serving
from tokenproof_reference.vocabulary import Vocabulary, compile_tokenizer

pytestmark = pytest.mark.slow


@lru_cache(3)
def loaded_state(model, source, initialise=Local.__init__):
    initialise(local := object.__new__(Local), model, source)
    return vars(local)


@lru_cache(2)
def compiled(definition, added, all_special):
    return compile_tokenizer(definition, {"added_tokens_decoder": json.loads(added)}, all_special=all_special)


def compile_once(definition, config, all_special):
    return compiled(definition, json.dumps(config.get("added_tokens_decoder", {})), all_special)


@lru_cache(2)
def counts_of(tokenizer):
    return {}


def count_once(self, text, plain=False, count=Vocabulary.count):
    counts = counts_of(self.tokenizer)
    if (key := (hash(text), plain)) not in counts:
        counts[key] = count(self, text, plain)
    return counts[key]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A base's folder and baseline. Loaded files are shared between the commands, which would each read them anew."""
    models, scratch = models_folder(), tmp_path_factory.mktemp("originals")

    @cache
    def original(name):
        folder, baseline = make_base(name, models, scratch / name), scratch / f"{name}.json"
        assert main(["snapshot", f"--out={baseline}", f"--tokenizer=model={folder}"]) == 0
        return folder, baseline

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Local, "__init__", lambda self, *given: setattr(self, "__dict__", loaded_state(*given[:2])))
        patch.setattr(measuring, "sweep", lru_cache(1)(measuring.sweep))
        patch.setattr(Vocabulary, "count", count_once)
        patch.setattr(loading, "compile_tokenizer", compile_once)
        patch.setattr(model_files, "_canonical", lru_cache(2)(model_files._canonical))
        patch.setattr(memory, "trim", lambda: None)
        gc.disable()  # collections walk the vocabularies over and over
        yield original
        gc.enable()
    for held in (loaded_state, compiled, counts_of):
        held.cache_clear()


class Obedient(Vocabulary):
    """Leaves the file's truncation, padding and begin token switched on."""

    def count(self, text, plain=False):
        return len(self.tokenizer.encode(text))


def counter_for(folder, obedient=False):
    model = Local(ModelId("model"), str(folder)).loaded
    if obedient:
        model = replace(model, vocabulary=Obedient(Tokenizer.from_file(str(folder / TOKENIZER)).compile()))
    catalog = Catalog({"model": str(folder)}, only=["model"])
    catalog.build = lambda _: model
    return Counter(catalog)


def three_ways(edit, original, run, tmp_path):
    old, baseline = original(edit.base)
    new = shutil.copytree(old, tmp_path / "new")
    edit.apply(new)
    results = {"folders": run("diff", old, new, "-v", "--model=model"), "baseline": run("diff", baseline, new, "-v")}
    with serving(App(counter_for(new, edit.stored_setting), KEY)) as url:
        results["api"] = run("diff", baseline, url, "-v")
    shutil.rmtree(new)
    print(*(f"--- {way}: {status}\n{text}" for way, (status, text) in results.items()))
    return results


def by_base(edits):
    sample = [edit for edit in edits if is_sampled(edit.name, one_in=3)]
    return pytest.mark.parametrize("edit", sorted(sample, key=lambda edit: edit.base), ids=lambda edit: edit.name)


@by_base(CHANGES)
def test_a_change_is_found_and_described(edit, original, run, tmp_path):
    results = three_ways(edit, original, run, tmp_path)
    assert edit.says in results["api"][1].splitlines()[0]
    if not edit.through_api:
        del results["api"]
    other = {"tokenizer": "template", "template": "tokenizer"}[edit.kind]
    for way, (status, text) in results.items():
        headline = text.splitlines()[0]
        assert status == 1, way
        assert f"the {edit.kind}" in headline and f"the {other}" not in headline, way
        if way == "api" or not edit.stored_setting:
            moved = re.findall(r"^  (\S+) +\d+/\d+ +[\d,]+ +[\d,]+", text, re.MULTILINE)
            assert set(edit.moves) <= set(moved) and not set(edit.spares) & set(moved), way
            assert edit.kind == "tokenizer" or all(group in headline for group in edit.moves), way
    if not edit.stored_setting:
        smallest = json.loads(re.search(r"smallest input that differs, on \w+: (.*)", results["folders"][1])[1])
        assert type(smallest) is type(edit.witness)
        assert len(smallest) <= len(edit.witness) + 8


@by_base(NO_CHANGES)
def test_an_unchanged_model_is_equal(edit, original, run, tmp_path):
    for way, (status, text) in three_ways(edit, original, run, tmp_path).items():
        assert (status, text.split()[:2]) == (0, ["model:", "equal"]), way
