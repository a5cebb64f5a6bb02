"""Mangled copies of the files that users write give a result or a message, never a traceback."""

import random
from pathlib import Path

import pytest

from tokenproof.errors import SetupError
from tokenproof.report.known_failures import KnownFailures
from tokenproof.schemas import CASES
from tokenproof.settings import Settings, load_settings
from tokenproof.spec.plan import all_cases
from tokenproof.spec.profiles import load_profile

PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'#$&*,-:<>?[]{}|!%\xff09"),
    b"!!int ",
    b"!!set ",
    b"<<: ",
    b"*a",
    b"&a ",
    b"null",
    b"-1",
    b"1e999",
    b"0x",
    b"\\u",
    b"{$use: x}",
    b"${X}",
]
CONFIG = b"""target: http://localhost:1/v1
models: [a, b]
tokenizers: {a: folder}
timeout: 2.5
headers: {X-A: b}
balance: {url: "http://localhost:1/b", wait: 1}
not_applicable:
  - {rule: tools.*, model: a, reason: none}
"""
OWN_CASE = b"""- id: mine
  rule: image.patches
  each: {small: {size: [3, 4]}}
  let: {turn: {role: user, content: [{$image: {size: {$use: size}, encoding: jpeg}}, {type: text, text: {$words: 3}}]}}
  requests:
    one: {messages: [{$times: {count: 2, items: [{$use: turn}]}}], $http: {headers: {x-a: b}, size: 9}}
    two: {$use: round}
  expect:
    - adds: {from: one, to: two, at_most: {$patches: {size: [3, 4]}}}
"""
READERS = {
    "config": (CONFIG, lambda path: load_settings({"config": str(path)})),
    "known-failures": (
        b"version: 1\nknown_failures:\n  - {case: a/b, endpoint: tokenize, reason: c}\n  - rule: d\n    reason: e\n",
        KnownFailures,
    ),
    "cases": (OWN_CASE, lambda path: all_cases(Settings(cases=[str(path)]))),
    "profile": ((CASES / "profiles" / "anthropic.yaml").read_bytes(), lambda path: load_profile(str(path))),
}


@pytest.mark.parametrize("kind", READERS)
def test_a_mangled_file_is_read_or_refused(kind):
    (clean, read), chance, path, refused = READERS[kind], random.Random(kind), Path("file.yaml"), 0
    path.write_bytes(clean)
    assert read(path)
    for _ in range(600):
        at = chance.randrange(len(clean))
        path.write_bytes(clean[:at] + chance.choice(PIECES) + clean[at + chance.choice([0, 1, 1, 3, 9]) :])
        try:
            read(path)
        except SetupError as error:
            refused += 1
            assert str(error).isprintable()
    assert 100 < refused < 600
