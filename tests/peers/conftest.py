import json
import os
import subprocess
from pathlib import Path

import pytest

from support.peers import WITH_REASONING, program, smollm2_with_tools


@pytest.fixture(scope="session")
def hf():
    """Calls a function of hf_side.py. transformers needs tokenizers 0.x, so it lives in another environment."""
    command = [program("TOKENPROOF_HF_PYTHON"), Path(__file__).with_name("hf_side.py")]
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as side:

        def call(job, folder, inputs):
            print(json.dumps([job, str(folder), inputs]), file=side.stdin, flush=True)
            answer = json.loads(side.stdout.readline())
            assert "error" not in answer, answer["error"]
            return answer["result"]

        yield call


@pytest.fixture(scope="session")
def smol(tmp_path_factory):
    """A model folder: SmolLM2's vocabulary, and a template that prints tools and reasoning."""
    return smollm2_with_tools(tmp_path_factory.mktemp("smol"), WITH_REASONING)
