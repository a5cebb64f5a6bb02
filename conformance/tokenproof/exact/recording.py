"""Makes a model's recorded counts from its files."""

import hashlib
from collections.abc import Iterator
from itertools import combinations, product

import msgspec

from tokenproof_reference import PINS, published, read_templates

from ..errors import SetupError
from ..routes import provider_routes
from ..settings import Settings
from ..spec.api import matches
from ..spec.corpus import about
from .flow import parsed
from .from_files import FileCounts
from .questions import Question, exact_probes, framed, framed_name, framed_probes
from .readings import Choices, Kind, Point, open_points
from .readings import points as all_points
from .records import Entry, Record, RecordedCause, probe_digests, readings_digest, spelt

_TOKENIZER_FILES = ("tokenizer.json", "tiktoken.model")
_TEMPLATE_FILES = ("chat_template.jinja", "tokenizer_config.json")


def record(files: FileCounts, rebuilt_from: str = "") -> Record:
    """Only what rests on the upstream files, or on a tokenizer that was rebuilt from the model's own vocabulary."""
    model = published(files.model)
    tokenizer = _upstream_file(files, _TOKENIZER_FILES)
    if not (tokenizer or rebuilt_from):
        raise SetupError(
            f"the tokenizer given for {model} is not the upstream file. "
            "If it was rebuilt from the model's own vocabulary, say from what with --rebuilt-from"
        )
    template = _upstream_template(files)
    # Only tokenizer.json has its special tokens under its hash.
    has_own_specials = files.source is None or tokenizer.startswith("tokenizer.json")
    left_out = ["images/*"] if has_own_specials else ["images/*", *about()["need_special_tokens"]]
    points = open_points(Settings(), model)
    left_out += [f"readings/{name}" for name in all_points().keys() - {point.name for point in points}]
    asked: dict[Kind, list[Question]] = {"texts": list(_texts(model)), "chats": list(_chats(model)) if template else []}
    entries: dict[Kind, dict[str, Entry]] = {"texts": {}, "chats": {}}
    causes: list[RecordedCause] = []
    for kind, questions in asked.items():
        usable = [each for each in questions if files.knows(each) and not matches(each.name, left_out)]
        moving = [point for point in points if kind in point.moves]
        entries[kind] = {each.name: entry for each in usable if (entry := _entry(files, each, moving))}
        causes += _causes(files, kind, [each for each in usable if each.name in entries[kind]])
    made_from = {"tokenizer": tokenizer or f"rebuilt from {rebuilt_from}", "template": template or "not recorded"}
    pin = PINS[model]
    return Record(
        model, pin.repo, pin.revision, made_from, readings_digest(), entries["texts"], entries["chats"], causes
    )


def as_json(made: Record) -> str:
    """One probe or cause a line, so that a diff shows just what moved."""

    def line(value: object) -> str:
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()

    fields = []
    for name, value in msgspec.structs.asdict(made).items():
        if isinstance(value, dict) and value:
            text = "{\n" + ",\n".join(f"  {line(key)}: {line(item)}" for key, item in value.items()) + "\n }"
        elif isinstance(value, list) and value:
            text = "[\n" + ",\n".join(f"  {line(item)}" for item in value) + "\n ]"
        else:
            text = line(value)
        fields.append(f" {line(name)}: {text}")
    return "{\n" + ",\n".join(fields) + "\n}\n"


def _upstream_file(files: FileCounts, names: tuple[str, ...]) -> str:
    """The name and hash of the first of them that is the upstream file, or nothing."""
    for name in names:
        if (files.folder / name).is_file():
            sha256 = hashlib.sha256((files.folder / name).read_bytes()).hexdigest()
            if files.source is None or sha256 == PINS[published(files.model)].sha256.get(name):
                return f"{name}, sha256 {sha256}"
            break
    return ""


def _upstream_template(files: FileCounts) -> str:
    if files.loaded.layout is None:
        return ""
    if read_templates(files.folder):
        return _upstream_file(files, _TEMPLATE_FILES)
    return f"the reference's layout {PINS[published(files.model)].layout}"


def _texts(model: str) -> Iterator[Question]:
    route = provider_routes()["tokenize"]
    for probe in exact_probes("texts"):
        yield Question(probe.id, probe.request(route, model))
    for probe in framed_probes():
        request, frame = (route.request_for(model, framed(text)) for text in (str(probe.input), ""))
        yield Question(framed_name(probe), request, frame)


def _chats(model: str) -> Iterator[Question]:
    """One count serves every route, so a chat must be the same conversation in each format."""
    routes = [route for route in provider_routes().values() if route.purpose == "counting"]
    for probe in exact_probes("chats"):
        first, *others = (probe.request(route, model) for route in routes)
        if all(parsed(other) == parsed(first) for other in others):
            yield Question(probe.id, first)


def _entry(files: FileCounts, question: Question, points: list[Point]) -> Entry | None:
    """None if the choices act on it in a way that sums of one or two cannot tell."""

    def count(choices: Choices) -> int | None:
        expected = files.expect(question, choices)
        return expected.total if expected else None

    entry = Entry(probe_digests()[question.name], count({}) or 0)
    singles = [{point.name: reading} for point in points for reading in point.readings if reading != point.first]
    for choices in singles:
        if files.is_open(question, choices):
            entry.open += spelt(choices)
        elif (total := count(choices)) is None:
            entry.refused += spelt(choices)
        elif total != entry.count:
            entry.plus[spelt(choices)[0]] = total - entry.count
    singles = [choices for choices in singles if spelt(choices)[0] not in (*entry.open, *entry.refused)]
    rows = list(_every_pair(singles))
    for row in rows:
        pairs = combinations(row.items(), 2) if entry.under(spelt(row)) != count(row) else ()
        for choices in map(dict, pairs):
            total, summed = count(choices), entry.under(spelt(choices))
            if total is not None and summed is not None and total != summed:
                entry.plus[" ".join(spelt(choices))] = total - summed
    return entry if all(entry.under(spelt(row)) == count(row) for row in rows) else None


def _every_pair(singles: list[Choices]) -> Iterator[Choices]:
    """Choices on all points at once, such that any two readings meet in some: an orthogonal array."""
    readings: dict[str, list[str]] = {}
    for choices in singles:
        for point, reading in choices.items():
            readings.setdefault(point, [all_points()[point].first]).append(reading)
    needed = max([len(readings), *map(len, readings.values())])
    prime = next(number for number in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31) if number >= needed)
    for start, step in product(range(prime), repeat=2):
        columns = enumerate(readings.items())
        yield {point: own[(start + column * step) % prime % len(own)] for column, (point, own) in columns}


def _causes(files: FileCounts, kind: Kind, questions: list[Question]) -> Iterator[RecordedCause]:
    seen = []
    for cause in files.causes(kind) if questions else ():
        plus: dict[str, int | None] = {}
        for question in questions:
            right, wrong = files.expect(question, {}), cause.expect(question, {})
            if right and wrong != right:
                plus[question.name] = wrong.total - right.total if wrong else None
        if plus and (cause.says, plus) not in seen:
            seen.append((cause.says, plus))
            yield RecordedCause(kind, cause.says, plus, cause.also_breaks, cause.advice)
