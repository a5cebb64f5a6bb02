"""The exported cases as Tavern tests: a test for each check, a stage for each request.

Tavern cannot relate two answers, so a stage expects the status and the count that the server gave beforehand.
Bodies go in files, which keeps their bytes and spares Tavern's YAML parser.
"""

import base64
import gzip
from pathlib import Path

import httpx
import yaml
from inputs import Json
from programs import KEY

KEY_FORMS = {"{key}": KEY, "{key-cut}": KEY[:-1], "{key-swapped}": KEY.swapcase()}


def left_out(export: Json) -> set[str]:
    """The ids of the cases that Tavern cannot send alike, or that a default run does not send. And the large ones."""
    return set(export["not_exported"]) | {
        case["id"]
        for case in export["cases"]
        if case["races"]
        or not all(str(request["headers"]).isascii() for request in case["requests"].values())
        or {"large", "paid"} & set(case["tags"])
        or any(request["chunked"] or "UNAVAILABLE" in request.get("body", "") for request in case["requests"].values())
    }


def write_tests(cases: list[Json], url: str, folder: Path) -> None:
    folder.mkdir()
    tests = []
    with httpx.Client(trust_env=False) as client:
        for number, case in enumerate(cases):
            stages = [
                {"name": name, **_stage(client, url, request, folder / f"body-{number}-{place}")}
                for place, (name, request) in enumerate(case["requests"].items())
            ]
            tests.append({"test_name": f"{case['id']} {case['endpoint']}", "strict": ["json:off"], "stages": stages})
    (folder / "test_cases.tavern.yaml").write_text(yaml.safe_dump_all(tests))
    (folder / "pytest.ini").touch()


def _stage(client: httpx.Client, url: str, request: Json, file: Path) -> Json:
    packed = request.get("body_gzip_base64")
    body = gzip.decompress(base64.b64decode(packed)) if packed else request["body"].encode()
    file.write_bytes(body)
    sent = {"method": "POST", "url": url + request["path"], "headers": _headers(request["headers"])}
    reply = client.request(**sent, content=body)
    counts = {name: value for name, value in reply.json().items() if name in ("tokens", "input_tokens")}
    expected = counts or {"error": {"type": reply.json()["error"]["type"]}}
    return {
        "request": sent | {"file_body": file.name},
        "response": {"status_code": reply.status_code, "json": expected},
    }


def _headers(own: dict[str, str | None]) -> dict[str, str]:
    key = {} if own.keys() & {"authorization", "x-api-key"} else {"authorization": "Bearer {key}"}
    headers = {
        name: value for name, value in ({"content-type": "application/json"} | key | own).items() if value is not None
    }
    for form, spelt in KEY_FORMS.items():
        headers = {name: value.replace(form, spelt) for name, value in headers.items()}
    return headers
