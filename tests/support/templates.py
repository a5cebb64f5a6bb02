"""The suite against the reference, with a given chat template over a demo vocabulary."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import yaml

from servers import kit
from tokenproof_reference import DEMOS, serving

from .subjects import expand_once
from .suite import is_small, run_suite

MODEL = "acme/chat-7b"


def folder_with(template, folder):
    shutil.copytree(DEMOS["demo-chatml"], folder)
    Path(folder, "chat_template.jinja").write_text(template, "utf-8")
    return str(folder)


@contextmanager
def suite_on(folders, monkeypatch, change=lambda server: None):
    """Gives a function that runs the suite on a server with these models."""
    monkeypatch.setattr("tokenproof.checks.checker.expand", expand_once)
    monkeypatch.setattr("tokenproof.client.sender.PAID_A_MINUTE", 100_000)
    server = kit.Server(folders)
    change(server)
    with serving(server) as url:

        def run(select=is_small, **settings):
            return run_suite(select, target=url, api_key=kit.KEY, models=list(folders), **settings)

        yield run


def with_status(report, status):
    return [problem.finding for problem in report.problems if problem.status == status]


def printed_config(finding):
    """The settings in the line that a finding says to put in the config."""
    line = re.search(r"^ *not_applicable:.*", finding.detail, re.MULTILINE)
    return yaml.safe_load(line[0]) if line else None
