from pathlib import Path

import pytest

from support.fakes import MODELS, fake, reference, seven
from support.suite import command, findings, rule, run_suite
from tokenproof.errors import SetupError
from tokenproof.known_failures import read_entries


def with_entries(entries, **settings):
    Path("known.yaml").write_text(
        "version: 1\nknown_failures:\n" + "".join(f"  - {{{entry}, reason: later}}\n" for entry in entries)
    )
    with fake(seven) as (url, _):
        defaults = {"models": ["a", "b"], "rules": ["text.empty", "text.no-tools"]}
        return run_suite(target=url, known_failures="known.yaml", **defaults | settings)


@pytest.mark.parametrize("entry", ["rule: text.empty", "rule: TEXT.e*", "case: text/empty"])
def test_an_excused_rule_does_not_fail_and_does_not_pass(entry):
    report = with_entries([entry])
    assert (report.exit_status, rule(report, "text.empty").status) == (0, "known failure")
    assert report.verdict.startswith("NO NEW FAILURE")


def test_an_entry_excuses_only_its_model():
    report = with_entries(["case: text/empty, model: a"])
    assert (report.exit_status, rule(report, "text.empty").by_model) == (1, {"a": "known failure", "b": "broken"})


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        ("rule: text.no-tools", "now passes"),
        ("case: text/tools-add-nothing", "now passes"),
        ("case: text/gone", "matches nothing"),
        ("rule: text.empty, model: c", "matches nothing"),
    ],
)
def test_a_stale_entry_fails_the_run(entry, why):
    report = with_entries(["rule: text.empty", entry])
    assert report.exit_status == 1
    assert f"{why}: remove it\n  at        known.yaml:4" in findings(report)


def test_an_entry_whose_checks_did_not_run_is_not_stale():
    assert with_entries(["rule: text.empty", "rule: image.url", "rule: errors.shape"]).exit_status == 0


def test_a_wrong_exact_count_is_written_and_excused_for_its_model_alone():
    with reference("begin-token-twice") as target:
        options = [
            "check",
            *target,
            "--exact",
            "--rule=count.own-*",
            "--rule=system.forms",
            "-m",
            "not large",
            "--examples=3",
        ]
        command(*options, "--write-known-failures=known.yaml")
        assert command(*options, "--known-failures=known.yaml").returncode == 0
    assert [(entry.rule, entry.model) for entry in read_entries(Path("known.yaml"))] == [
        ("count.own-template", "demo-tagged")
    ]


def test_an_excused_wording_does_not_excuse_a_missing_key_check():
    with reference("missing-key-called-invalid") as target:
        command("check", *target, "--rule=errors.auth", "--write-known-failures=known.yaml")
        assert command("check", *target, "--rule=errors.auth", "--known-failures=known.yaml").returncode == 0
    with reference("no-key-check-on-ct") as target:
        done = command("check", *target, "--rule=errors.auth", "--known-failures=known.yaml")
    assert "BROKEN errors.auth" in done.text


def test_an_entry_needs_a_reason():
    Path("known.yaml").write_text("known_failures:\n  - rule: text.empty\n")
    with pytest.raises(SetupError, match=r"known.yaml:2: .*'reason' is a required"):
        run_suite(known_failures="known.yaml")


def test_one_command_writes_the_file_and_later_keeps_what_people_added():
    selection = ["--rule=text.*", "--rule=errors.model", "-m", "not large"]
    with fake(seven) as (url, _):
        options = ["check", f"--target={url}", *MODELS, *selection]
        assert command(*options, "--write-known-failures=known.yaml").returncode == 1
        done = command(*options, "--known-failures=known.yaml")
        assert (done.returncode, "xfailed" in done.text) == (0, True), done.text
    edited = (
        "# Ours.\n" + Path("known.yaml").read_text() + "  - {rule: image.url, reason: next quarter}  # ask the team\n"
    )
    Path("known.yaml").write_bytes(edited.replace("\n", "\r\n").encode("utf-8-sig"))
    with reference() as target:
        assert command("check", *target, *selection, "--known-failures=known.yaml").returncode == 1
        command("check", *target, *selection, "--write-known-failures=known.yaml")
    kept = Path("known.yaml").read_text("utf-8-sig")
    assert "# Ours." in kept and "next quarter" in kept and "# ask the team" in kept and "case:" not in kept
