"""The cases with every recipe expanded, for runners in other languages."""

import base64
import gzip

import msgspec

from .. import __version__
from ..http.exchange import PATHS, Request
from ..plan import make_plan, sample
from ..schemas import Json
from ..settings import Settings
from .api import api, rules

EXPORT_VERSION = 1
PLAIN_BODY_BYTES = 20_000


def exported_cases(settings: Settings) -> Json:
    cases, left_out = [], set()
    for check in make_plan(settings).checks:
        case = check.case
        if case.procedure or case.property:
            left_out.add(case.id)
            continue
        trial = sample(case, check.endpoint, settings.models[0])
        rule = rules()[case.rule]
        cases.append(
            {
                "id": case.id,
                "endpoint": check.endpoint,
                "rule": case.rule,
                "level": case.level or ("should" if rule.should_on == check.endpoint else rule.level),
                **{
                    name: getattr(case, name)
                    for name in ("says", "models", "tags", "ordered", "alone", "races", "may_refuse", "void_for")
                },
                "requests": {name: _request(request) for name, request in trial.requests.items()},
                "expect": [{relation.kind: relation.terms} for relation in trial.relations],
            }
        )
    return {
        "version": EXPORT_VERSION,
        "suite_version": __version__,
        "errors": msgspec.to_builtins(api().errors),
        "cases": cases,
        "not_exported": sorted(left_out),
    }


def _request(request: Request) -> Json:
    path = PATHS[request.endpoint] + f"?{request.query}" * bool(request.query)
    text = request.body.decode(errors="replace") if len(request.body) <= PLAIN_BODY_BYTES else ""
    body = {"body": text}
    if text.encode() != request.body:
        body = {"body_gzip_base64": base64.b64encode(gzip.compress(request.body, 6, mtime=0)).decode()}
    return {"path": path, "headers": dict(request.headers), "chunked": request.chunked, **body}
