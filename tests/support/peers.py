"""Other people's servers, started on loopback. Each context manager gives a base URL, without /v1."""

import json
import os
import shutil
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tokenproof_reference.files import locate

from .peer_process import LOOPBACK, Probe, free_port, running, serving, wait_for
from .real_models import SMOLLM2

HERE = Path(__file__).resolve().parent
TOOLS_TEMPLATE = (HERE / "peer_template.jinja").read_text("utf-8")
WITH_REASONING = TOOLS_TEMPLATE.replace("{{ message.content", '{{ message.reasoning_content or "" }}{{ message.content')
CONTEXT_WINDOW = 131_072
# Without these, LiteLLM fetches data files as it starts.
_LITELLM_LOCAL = ("ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "MODEL_COST_MAP", "POLICY_TEMPLATES")


def program(variable, name=""):
    if found := shutil.which(os.environ.get(variable) or name):
        return found
    raise RuntimeError(f"set {variable} to the path of {name or 'the program'}: it was not found")


def smollm2_with_tools(folder, template=TOOLS_TEMPLATE):
    """Write a model folder with SmolLM2's vocabulary and another template, as its own template drops tools."""
    folder, source = Path(folder), locate(SMOLLM2)
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(source / name, folder / name)
    (folder / "chat_template.jinja").write_text(template, "utf-8")
    return folder


def servable_copy(source, folder):
    """Copy a model's tokenizer and template, and add what vLLM and Dynamo want beside them. They need no weights."""
    folder = Path(shutil.copytree(source, folder))
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    # Under any other class, transformers replaces the steps of tokenizer.json with that class's own.
    settings = {"tokenizer_class": "PreTrainedTokenizerFast"}
    settings_file = folder / "tokenizer_config.json"
    if settings_file.exists():
        settings = json.loads(settings_file.read_bytes()) | settings
    if (folder / "chat_template.jinja").exists():
        settings["chat_template"] = (folder / "chat_template.jinja").read_text("utf-8")
    settings_file.write_text(json.dumps(settings))
    config = {
        "architectures": ["LlamaForCausalLM"],
        "model_type": "llama",
        "hidden_size": 64,
        "intermediate_size": 64,
        "num_attention_heads": 1,
        "num_hidden_layers": 1,
        "max_position_embeddings": CONTEXT_WINDOW,
        "vocab_size": max(len(tokenizer["model"]["vocab"]), max(added.values()) + 1),
        "eos_token_id": min(added.values()),
    }
    (folder / "config.json").write_text(json.dumps(config))
    return folder


@contextmanager
def llama_server(key, alias, template=None):
    """llama-server on SmolLM2's vocabulary. `template` is Jinja source, TOOLS_TEMPLATE by default."""
    from .peer_gguf import CONTEXT, write_gguf

    command = [program("TOKENPROOF_LLAMA_SERVER", "llama-server"), "--offline", "--api-key", key, "--alias", alias]
    with tempfile.TemporaryDirectory() as scratch:
        model, template_file = Path(scratch, "tiny.gguf"), Path(scratch, "template.jinja")
        write_gguf(model, locate(SMOLLM2))
        template_file.write_text(template or TOOLS_TEMPLATE, "utf-8")
        command += ["--model", model, "--jinja", "--chat-template-file", template_file]
        command += ["--ctx-size", str(CONTEXT), "--parallel", "1", "--threads", "1"]
        with serving(command, Probe("/health"), scratch) as url:
            yield url


@contextmanager
def litellm(key, alias, upstream_url, upstream_key):
    """LiteLLM's proxy, in front of a server that offers Chat Completions at the base URL `upstream_url`."""
    # Under "openai/", it would hand counting to a route that llama-server lacks. This way it counts by itself.
    upstream = {"model": f"hosted_vllm/{alias}", "api_base": f"{upstream_url}/v1", "api_key": upstream_key}
    config = {
        "model_list": [{"model_name": alias, "litellm_params": upstream}],
        "general_settings": {"master_key": key},
        "litellm_settings": {"disable_hf_tokenizer_download": True, "telemetry": False},
    }
    switches = {f"LITELLM_LOCAL_{name}": "True" for name in _LITELLM_LOCAL}
    command = [program("TOKENPROOF_LITELLM", "litellm"), "--config", "config.yaml"]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "config.yaml").write_text(json.dumps(config))
        with serving(command, Probe("/health/liveliness"), scratch, switches) as url:
            yield url


@contextmanager
def smg(key, alias, folder):
    """smg with no worker behind it: it only tokenizes text. With `key` None it asks for no key."""
    # It names a tokenizer by its path, so the folder is linked under the alias.
    command = [program("TOKENPROOF_SMG", "smg"), "launch", "--tokenizer-path", alias, "--model-path", alias]
    command += ["--prometheus-host", LOOPBACK, "--prometheus-port", str(free_port()), "--log-level", "error"]
    if key:
        command += ["--api-key", key]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, alias).parent.mkdir(parents=True, exist_ok=True)
        Path(scratch, alias).symlink_to(Path(folder).resolve())
        with serving(command, Probe("/v1/tokenize", {"model": alias, "prompt": "a"}, key), scratch) as url:
            yield url


@contextmanager
def dynamo(alias, folder):
    """Dynamo's front end before its mock engine, which bills real counts for made-up replies. It checks no key."""
    # The engine binds every address, so both get a network of their own, and end when `unshare` does.
    command = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", program("TOKENPROOF_DYNAMO_PYTHON")]
    chat = {"model": alias, "messages": [{"role": "user", "content": "a"}], "max_tokens": 1}
    with tempfile.TemporaryDirectory() as scratch, socket.create_server((LOOPBACK, 0)) as listener:
        model = servable_copy(folder, Path(scratch, "model"))
        command += [HERE / "peer_dynamo.py", str(listener.fileno()), alias, model]
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        with running(command, scratch, pass_fds=[listener.fileno()]) as process:
            wait_for(process, url, Probe("/v1/chat/completions", chat), scratch)
            yield url


@contextmanager
def vllm(key, alias, folder, *options):
    """vLLM's own /tokenize, count_tokens and /v1/chat/completions/render, with no engine. Only /v1 needs the key."""
    # Its CPU mode wants a Triton driver, unless it is told that there is no GPU to drive.
    switches = {"VLLM_TARGET_DEVICE": "cpu", "CUDA_VISIBLE_DEVICES": "", "VLLM_NO_USAGE_STATS": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        model = servable_copy(folder, Path(scratch, "model"))
        command = [program("TOKENPROOF_VLLM_PYTHON"), HERE / "peer_vllm.py", "--model", model]
        command += ["--served-model-name", alias, "--api-key", key, *options]
        # Without a parser for replies, whichever it is, count_tokens refuses every request with tools.
        command += ["--enable-auto-tool-choice", "--tool-call-parser", "hermes"]
        with serving(command, Probe("/health"), scratch, switches) as url:
            yield url
