from pathlib import Path

import pytest

from servers.kit import CHATML, KEY, TAGGED
from support.fakes import MODELS, fake, reference, served, seven
from support.suite import command, findings, is_small, rule, run_suite
from tokenproof.errors import SetupError
from tokenproof.report.known_failures import KnownFailures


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
        ("rule: text.emtpy", "matches nothing"),
    ],
)
def test_a_stale_entry_fails_the_run(entry, why):
    report = with_entries(["rule: text.empty", entry])
    assert report.exit_status == 1
    assert f"{why}: remove it\n   seen in   at known.yaml:4" in findings(report)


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
    assert [(entry.rule, *entry.models) for entry in KnownFailures(Path("known.yaml")).entries] == [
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


def test_one_cause_is_one_entry_and_a_new_mistake_beside_it_is_not_excused():
    options = {"select": is_small, "rules": ["tools.*", "count.*"], "examples": 2, "api_key": KEY, "models": [CHATML]}
    with served("schema-loses-definitions") as url:
        run_suite(target=url, write_known_failures="known.yaml", **options)
        assert run_suite(target=url, known_failures="known.yaml", **options).exit_status == 0
    assert len(KnownFailures(Path("known.yaml")).entries) == 1
    with served("schema-loses-definitions", "schema-loses-enums") as url:
        assert run_suite(target=url, known_failures="known.yaml", **options).exit_status == 1


def test_a_narrower_run_keeps_the_entries_of_other_models():
    text = "known_failures:\n  - {rule: text.empty, model: b, reason: ours}\n  - {rule: text.no-tools, reason: b too}\n"
    Path("known.yaml").write_text(text)
    with fake(seven) as (url, _):
        options = {"target": url, "models": ["sonnet[1m]"], "rules": ["text.empty", "text.no-tools"]}
        run_suite(**options, write_known_failures="known.yaml")
        assert run_suite(**options, known_failures="known.yaml").exit_status == 0
    assert "reason: ours" in Path("known.yaml").read_text() and "reason: b too" in Path("known.yaml").read_text()


def test_an_id_with_brackets_reads_back():
    def wrong_for_one(handler):
        handler.reply(200, {"model": "m", "tokens": int(b"[1m]" in handler.body), "input_tokens": 1})

    with fake(wrong_for_one) as (url, _):
        options = {"target": url, "models": ["sonnet[1m]", "sonnet1"], "rules": ["text.empty"]}
        run_suite(**options, write_known_failures="known.yaml")
        assert run_suite(**options, known_failures="known.yaml").exit_status == 0
    assert KnownFailures(Path("known.yaml")).entries[0].models == ("sonnet[1m]",)


def test_the_file_to_write_starts_from_the_one_given_and_replaces_no_other():
    with_entries(["rule: text.empty"], write_known_failures="next.yaml")
    assert [entry.reason for entry in KnownFailures(Path("next.yaml")).entries] == ["later"]
    with pytest.raises(SetupError, match=r"next.yaml would be replaced by the entries of known.yaml"):
        with_entries(["rule: text.empty"], write_known_failures="next.yaml")


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("version-1").glob("*.yaml")), ids=lambda path: path.stem
)
def test_a_file_of_the_first_release_still_excuses_its_server(path):
    """Each was written by tokenproof 0.1.0 for the broken server of its name. Never write them again."""
    with served(path.stem) as url:
        report = run_suite(is_small, target=url, api_key=KEY, models=[CHATML, TAGGED], known_failures=path, examples=3)
    assert report.verdict.startswith("NO NEW FAILURE"), findings(report)
