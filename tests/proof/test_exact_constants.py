"""Under every choice that the API allows, a real model's counts pass, and a constant added to all chats does not."""

import random
from dataclasses import replace

import pytest

from support.real_models import TEMPLATE_ONLY, WHOLE, twelve_sources
from tokenproof.checks.exact_choices import doubt
from tokenproof.exact.from_files import load_files
from tokenproof.exact.questions import Sample, exact_probes, questions
from tokenproof.exact.readings import departures, open_points
from tokenproof.exact.records import recorded_counts
from tokenproof.exact.survey import Survey
from tokenproof.model.exchange import Answer, Exchange
from tokenproof.model.model_id import ModelId
from tokenproof.routes import provider_routes
from tokenproof.settings import Settings

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("real-models")]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return twelve_sources(tmp_path_factory.mktemp("twelve"))


@pytest.fixture(scope="module", params=[*WHOLE, *TEMPLATE_ONLY])
def files(request, sources):
    model = ModelId(request.param)
    return load_files(Settings(tokenizers={model: sources[request.param]}), [model])[model]


def chat_points(model):
    return [point for point in open_points(Settings(), model) if "chats" in point.moves]


def chat_questions(files, route="tokenize"):
    return list(filter(files.knows, questions(exact_probes("chats"), provider_routes()[route], files.model)))


def judges(files):
    recorded = recorded_counts(files.model)
    return [files, recorded] if recorded and recorded.record.chats else [files]


def counts_under(files, asked, choices):
    """None if the template refuses these choices."""
    expected = [files.expect(question, choices) for question in asked]
    return None if None in expected else tuple(each.total for each in expected)


def survey_of(right, points, asked, counts):
    exchanges = [Exchange(question.request, Answer(200), count) for question, count in zip(asked, counts, strict=True)]
    samples = [Sample(question, exchange, exchange.count) for question, exchange in zip(asked, exchanges, strict=True)]
    return Survey(right, "chats", points, [sample for sample in samples if right.knows(sample.question)])


def test_a_constant_is_caught_under_every_reading(files):
    points, asked = chat_points(files.model), chat_questions(files)
    singles = [{point.name: reading} for point in points for reading in point.readings if not point.skips(reading)]
    servers = {counts: choices for choices in singles[::-1] if (counts := counts_under(files, asked, choices))}
    distances = {one[0] - other[0] for one in servers for other in servers}
    usual = counts_under(files, asked, {})
    for right in judges(files):
        for counts, choices in servers.items():
            assert not survey_of(right, points, asked, counts).wrong, choices
            for constant in ({*distances, -3, -2, -1, 1, 2, 3, 17}) - {0}:
                shifted = [count + constant for count in counts]
                survey = survey_of(right, points, asked, shifted)
                if survey.wrong:
                    continue
                # It counts as a correct server with another choice does, on every chat: no count can tell them apart.
                lawful = counts_under(files, asked, survey.choices)
                is_known = [right.knows(question) and not right.is_open(question, survey.choices) for question in asked]
                assert all(a == b for a, b, known in zip(lawful, shifted, is_known, strict=True) if known)
                assert sum(is_known) > 0.8 * len(asked)
                # Tokens added to the default are never passed, and a stated choice leaves no room for any constant.
                assert counts != usual or constant < 0 or doubt(survey)
                stated = [stating(point, choices) for point in points]
                assert survey_of(right, stated, asked, shifted).wrong


def stating(point, choices):
    reading = choices.get(point.name, point.first)
    return replace(point, readings={reading: point.readings[reading]})


@pytest.mark.parametrize("route", ["tokenize", "count_tokens"])
def test_many_choices_at_once_pass(files, route):
    points, asked, chance = chat_points(files.model), chat_questions(files, route), random.Random(0)
    tried = 0
    for _ in range(12):
        choices = {
            point.name: chance.choice([name for name in point.readings if not point.skips(name)]) for point in points
        }
        if counts := counts_under(files, asked, choices):
            tried += 1
            for right in judges(files):
                wrong = survey_of(right, points, asked, counts).wrong
                assert not wrong, (right.by, departures(choices), [sample.question.name for sample in wrong])
    assert tried
