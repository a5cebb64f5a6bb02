"""The recorded counts, and the sweep of a vocabulary, against transformers and tokenizers 0.x."""

import pytest

from support.real_models import WHOLE, models_folder
from tokenproof.exact.flow import parsed
from tokenproof.exact.from_files import load_files
from tokenproof.exact.questions import exact_probes, framed, framed_name, framed_probes
from tokenproof.exact.records import recorded_counts
from tokenproof.model.model_id import ModelId
from tokenproof.routes import provider_routes
from tokenproof.settings import Settings

FOLDERS = {model: name for model, name in WHOLE.items() if "kimi" not in name} | {"MiMo-V2.5-W8A16": "mimo-v2.5"}


@pytest.mark.parametrize("model", FOLDERS)
def test_texts(hf, model):
    folder, entries = models_folder() / FOLDERS[model], recorded_counts(ModelId(model)).record.texts
    bare = {probe.id: probe.input for probe in exact_probes("texts") if probe.id in entries}
    in_frames = {framed_name(probe): framed(probe.input) for probe in framed_probes()}
    counts = dict(zip(bare, hf("count_texts", folder, list(bare.values())), strict=True))
    frame, *others = hf("count_texts", folder, [framed(""), *in_frames.values()])
    counts |= {name: count - frame for name, count in zip(in_frames, others, strict=True)}
    assert {name: entry.count for name, entry in entries.items()} == counts


@pytest.mark.parametrize("model", [model for model in FOLDERS if model.startswith(("GLM", "Nemotron", "inkling"))])
def test_chats(hf, model):
    folder, entries = models_folder() / FOLDERS[model], recorded_counts(ModelId(model)).record.chats
    chats = {}
    for probe in exact_probes("chats"):
        chat = parsed(probe.request(provider_routes()["tokenize"], model))
        # What joins text parts is the server's choice, made before the template.
        if probe.id in entries and all(isinstance(message["content"], str) for message in chat.messages):
            chats[probe.id] = {"messages": chat.messages, "tools": chat.tools, "options": {}}
    counts = hf("count_texts", folder, hf("render_chats", folder, list(chats.values())))
    assert len(chats) > 50
    assert [entries[name].count for name in chats] == counts


@pytest.mark.parametrize("model", [model for model in FOLDERS if "Pro" not in model])
def test_the_sweep_accuses_no_other_engine(hf, model):
    folder, model = models_folder() / FOLDERS[model], ModelId(model)
    files = load_files(Settings(tokenizers={model: str(folder)}), [model])[model]
    texts = [probe.input for probe in files.sweep]
    assert hf("count_texts", folder, texts) == list(map(files.loaded.count, texts))
