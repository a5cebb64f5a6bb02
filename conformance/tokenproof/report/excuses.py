"""Known failures against a run: which causes they excuse, which of them are stale, and which to add."""

from collections import defaultdict
from pathlib import Path

from ..checks.causes import Cause, Sighting
from ..checks.causes.cause import confined_to, plainest
from ..checks.checker import Checker
from ..errors import SetupError
from ..files import shown
from ..settings import Settings
from ..spec.api import matches
from ..spec.plan import Check, Plan
from .known_failures import Entry, KnownFailures


def read_known_failures(settings: Settings) -> KnownFailures:
    """The file to write starts from --known-failures, or else from itself."""
    given, written = settings.known_failures, settings.write_known_failures
    if written and Path(written).is_dir():
        raise SetupError(f"--write-known-failures names a file, and {shown(Path(written))} is a folder")
    has_entries = bool(written) and Path(written).is_file() and Path(written).stat().st_size > 0
    if given and has_entries and Path(given).resolve() != Path(written).resolve():
        raise SetupError(
            f"{shown(Path(written))} would be replaced by the entries of {shown(Path(given))}: delete it first, "
            "or leave out --known-failures to bring it up to date"
        )
    if written and not has_entries and (not given or Path(given).resolve() == Path(written).resolve()):
        return KnownFailures()
    return KnownFailures(Path(given or written) if given or written else None)


def to_be_excused(cause: Cause) -> list[Sighting]:
    """The failures that entries must cover. The others follow from these."""
    own = [each for each in cause.sightings if each.failure.rule == cause.rule]
    return [each for each in own if not each.is_variation] or own


def apply_excuses(known: KnownFailures, causes: list[Cause]) -> tuple[list[tuple[Cause, str]], set[Entry]]:
    """Each cause with the reason that excuses it, if any; and the entries that met a failure."""
    weighed = []
    used: set[Entry] = set()
    for cause in causes:
        excusing = {each: known.excusing(each) for each in cause.sightings + cause.waiting} if known.entries else {}
        used.update(entry for entries in excusing.values() for entry in entries)
        own = to_be_excused(cause)
        new = [each for each in own if not excusing.get(each)]
        if cause.lead.failure.fatal or len(new) == len(own):
            weighed.append((cause, "" if cause.lead.failure.fatal else _excuse_under_other_rules(cause, excusing)))
        elif not new:
            weighed.append((cause, excusing[own[0]][0].reason))
        else:
            old = [each for each in own if each not in new]
            if cause.lead not in new:
                cause.lead = plainest(new)
                cause.headline = f"{cause.headline}; now also in {cause.lead.check.id}"
            cause.sightings = [each for each in cause.sightings if each not in old]
            reason = excusing[old[0]][0].reason
            weighed += [(cause, ""), (Cause(plainest(old), old, headline=reason), reason)]
    return weighed, used


def _excuse_under_other_rules(cause: Cause, excusing: dict[Sighting, list[Entry]]) -> str:
    """If a further request moved the finding to a rule that no check failed, the checks' own entries decide."""
    if any(each.failure in each.checker.failures for each in to_be_excused(cause)):
        return ""
    entries = [excusing.get(each) for each in cause.waiting if not each.is_variation]
    return entries[0][0].reason if entries and entries[0] and all(entries) else ""


def stale_entries(
    known: KnownFailures, used: set[Entry], plan: Plan, checkers: list[Checker], has_other_models: bool
) -> dict[Entry, str]:
    """Those that match nothing, or now pass. `has_other_models` says that the run left some of the target's out."""
    unused = [entry for entry in known.entries if entry not in used]
    if not unused:
        return {}
    covered: dict[Entry, list[Check]] = defaultdict(list)
    for check in plan.checks:
        for entry in known.speaking_of(check):
            covered[entry].append(check)
    for_another_run = {entry for check in plan.spared for entry in known.speaking_of(check)}
    outcomes = {checker.check: checker for checker in checkers}
    is_whole = len(outcomes) == len(plan.checks)
    stale = {}
    for entry in unused:
        checks = covered[entry]
        if plan.settings.models and _may_be_about_a_model_left_out(entry, plan, has_other_models and bool(checks)):
            continue
        # The failure of a rule that is judged on all answers may lie in a case that was not selected.
        may_lie_elsewhere = not entry.cases and any(plan.rules[check.case.rule].everywhere for check in checks)
        if not checks:
            if entry not in for_another_run:
                stale[entry] = "matches nothing"
        elif (is_whole or not may_lie_elsewhere) and _all_pass([outcomes.get(check) for check in checks]):
            stale[entry] = "now passes"
    return stale


def _may_be_about_a_model_left_out(entry: Entry, plan: Plan, has_other_models: bool) -> bool:
    if any(not any(matches(model, [name]) for model in plan.models) for name in entry.models):
        return True
    return has_other_models and (not entry.models or any("*" in name for name in entry.models))


def _all_pass(checkers: list[Checker | None]) -> bool:
    """A check that did not run proves nothing, unless it never can: a template may refuse its conversation."""
    ran = [checker for checker in checkers if checker and not checker.may_be_refused]
    if None in checkers or not ran:
        return False
    return all(checker.outcome in ("passed", "not applicable", None) for checker in ran)


def entry_for(cause: Cause, plan: Plan) -> Entry:
    """As narrow as the cause: it covers no route, model or case on which the cause did not show."""
    own = to_be_excused(cause)
    endpoints = {each.failure.route or each.check.endpoint for each in own}
    picks_its_model = any(not (each.failure.model or each.check.model) for each in own)
    return Entry(
        reason=cause.headline,
        rule=cause.rule,
        cases=_fewest_ids({each.check.case.id for each in own}, plan) if all(map(_belongs_to_its_case, own)) else (),
        endpoint=endpoints.pop() if len(endpoints) == 1 else "",
        models=() if picks_its_model else tuple(confined_to(own, plan)),
        only="wording" if all(each.failure.only for each in own) else "",
    )


def _belongs_to_its_case(sighting: Sighting) -> bool:
    """Otherwise any check could have met it."""
    failure = sighting.failure
    return failure.rule == sighting.check.case.rule and not (failure.blocks or failure.model or failure.only)


def _fewest_ids(failed: set[str], plan: Plan) -> tuple[str, ...]:
    """A case stands for its variants if all of them failed."""
    variants: dict[str, dict[str, None]] = defaultdict(dict)
    for check in plan.checks:
        variants[check.case.family][check.case.id] = None
    ids: list[str] = []
    for parent, own in variants.items():
        ids += [parent] if own.keys() <= failed else [case_id for case_id in own if case_id in failed]
    return tuple(ids)
