"""The recorded counts are those of the models' files today."""

import base64

import pytest
import tiktoken

from support.real_models import WHOLE, models_folder
from tokenproof.exact.from_files import load_files
from tokenproof.exact.questions import exact_probes
from tokenproof.exact.recording import as_json, record
from tokenproof.exact.records import recorded_counts, recorded_models
from tokenproof.model.model_id import ModelId
from tokenproof.settings import Settings

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("real-models")]

FOLDERS = WHOLE | {"MiMo-V2.5-W8A16": "mimo-v2.5"}


@pytest.mark.parametrize("model", [model for model in recorded_models() if str(model) in FOLDERS])
def test_making_them_again_changes_nothing(model):
    files = load_files(Settings(tokenizers={model: str(models_folder() / FOLDERS[str(model)])}), [model])[model]
    rebuilt_from = recorded_counts(model).record.made_from["tokenizer"].partition("rebuilt from ")[2]
    assert as_json(record(files, rebuilt_from)) == recorded_models()[model].read_text("utf-8")


@pytest.mark.parametrize("model", [model for model in WHOLE if model.startswith("Kimi")])
def test_kimis_texts_are_tiktokens(model):
    folder = models_folder() / "kimi-k2.6"
    lines = (line.split() for line in (folder / "tiktoken.model").read_text().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    pattern = (folder / "pattern.txt").read_text().strip("\n")
    encoding = tiktoken.Encoding("kimi", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    entries = recorded_counts(ModelId(model)).record.texts
    for probe in exact_probes("texts"):
        if probe.id in entries:
            assert entries[probe.id].under(["long-runs=whole"]) == len(encoding.encode_ordinary(probe.input)), probe.id
