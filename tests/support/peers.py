"""Other people's servers, started on loopback. Each context manager gives a base URL, without /v1."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from tokenproof_reference.files import locate

from .real_models import SMOLLM2

TOOLS_TEMPLATE = Path(__file__).with_name("peer_template.jinja").read_text("utf-8")
START_SECONDS = 120
# Without these, LiteLLM fetches data files as it starts.
_LITELLM_LOCAL = ("ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "MODEL_COST_MAP", "POLICY_TEMPLATES")


def program(variable, name=""):
    if found := shutil.which(os.environ.get(variable) or name):
        return found
    raise RuntimeError(f"set {variable} to the path of {name or 'the program'}: it was not found")


def smollm2_with_tools(folder):
    """Write a model folder with SmolLM2's vocabulary and TOOLS_TEMPLATE, as its own template drops tools."""
    folder, source = Path(folder), locate(SMOLLM2)
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(source / name, folder / name)
    (folder / "chat_template.jinja").write_text(TOOLS_TEMPLATE, "utf-8")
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
        with _running(command, "/health", scratch) as url:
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
    switches = {f"LITELLM_LOCAL_{name}": "True" for name in _LITELLM_LOCAL} | {"HF_HUB_OFFLINE": "1"}
    command = [program("TOKENPROOF_LITELLM", "litellm"), "--config", "config.yaml"]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "config.yaml").write_text(json.dumps(config))
        with _running(command, "/health/liveliness", scratch, switches) as url:
            yield url


@contextmanager
def _running(command, health_path, scratch, environment=None):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", Path(scratch, "log")
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)],
            cwd=scratch,
            env=os.environ | (environment or {}),
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(url + health_path):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text('utf-8', 'replace')[-3000:]}")
            time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


def _answers(url):
    try:
        return httpx.get(url, timeout=2, trust_env=False).is_success
    except httpx.TransportError:
        return False
