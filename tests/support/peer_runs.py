"""Runs of the suite on other people's servers, and ways to confirm their findings without it."""

import json
import os
import subprocess

import httpx

import tokenproof

from .suite import findings, rule

KEY, MODEL = "sk-Peer-4f1a", "smol"


def check(url, **settings):
    return tokenproof.check(target=url, api_key=KEY, models=[MODEL], **settings)


def found(report):
    return [(problem.finding.rule, problem.status) for problem in report.problems]


def advice(url):
    """What a first run says, with no profile and no model."""
    return findings(tokenproof.check(target=url, api_key=KEY, rules=["models.served"]))


def survives_a_baseline(url, profile):
    """Writes base.json."""
    tokenproof.snapshot(out="base.json", target=url, api_key=KEY, models=[MODEL], profile=profile)
    report = check(url, profile=profile, baseline="base.json", rules=["baseline.unchanged"])
    return rule(report, "baseline.unchanged").status == "passed"


def post(url, path, body):
    reply = httpx.post(url + path, json=body, headers={"authorization": f"Bearer {KEY}"}, timeout=60, trust_env=False)
    return reply.raise_for_status().json()


def _run(script):
    environment = os.environ | {"TOKENPROOF_API_KEY": KEY}
    return subprocess.run(["bash", "-c", script], env=environment, capture_output=True).stdout.decode(errors="replace")


def first_finding(report, name):
    return next(problem.finding for problem in report.problems if problem.finding.rule == name)


def bodies(finding):
    """The requests that it shows, as its commands would send them."""
    print_body = 'curl() { if [ "${!#}" = @- ]; then cat; else printf %s "${!#}"; fi; }'
    return [json.loads(_run(f"{print_body}\n{proof.curl}")) for proof in finding.evidence]


def confirm_by_curl(report):
    for proof in (proof for problem in report.problems for proof in problem.finding.evidence):
        body, _, status = _run(f"{proof.curl} --noproxy '*' --write-out '\\n%{{http_code}}'").rpartition("\n")
        assert proof.answer.startswith(f"{status} {body[:60]}"), proof.curl


def count_by_transformers(hf, folder, body):
    """Of a Chat Completions body whose contents are strings."""
    chat = json.loads(json.dumps({"tools": [], "options": {}} | body))
    for message in chat["messages"]:
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return hf("count_texts", folder, hf("render_chats", folder, [chat]))[0]
