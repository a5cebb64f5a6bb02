"""The cases with every recipe expanded, for runners in other languages."""

import base64
import gzip

import msgspec

from ..model.exchange import Request
from ..routes import NotOnRoute, Route
from ..schemas import Json
from ..settings import Settings
from ..version import __version__
from .api import api
from .expansion import sample
from .plan import make_plan

EXPORT_VERSION = 1
PLAIN_BODY_BYTES = 20_000


def exported_cases(settings: Settings) -> Json:
    cases, left_out = [], set()
    plan = make_plan(settings)
    routes = plan.profile.all_routes()
    for check in plan.checks:
        case = check.case
        if case.procedure or case.property or not check.route:
            left_out.add(case.id)
            continue
        try:
            expanded = sample(case, check.route, routes, settings.models[0])
        except NotOnRoute:
            continue
        rule = plan.rules[case.rule]
        cases.append(
            {
                "id": case.id,
                "endpoint": check.endpoint,
                "rule": case.rule,
                "level": case.level or ("should" if rule.should_on == check.route.endpoint else rule.level),
                **{
                    name: getattr(case, name)
                    for name in ("says", "models", "tags", "ordered", "alone", "races", "may_refuse", "void_for")
                },
                "requests": {
                    name: _request(routes[request.route], request) for name, request in expanded.requests.items()
                },
                "expect": expanded.expect,
            }
        )
    return {
        "version": EXPORT_VERSION,
        "suite_version": __version__,
        "errors": msgspec.to_builtins(api().errors),
        "cases": cases,
        "not_exported": sorted(left_out),
    }


def _request(route: Route, request: Request) -> Json:
    path = f"{route.path}?{request.query}" if request.query else route.path
    content = request.padded_body()
    text = content.decode(errors="replace") if len(content) <= PLAIN_BODY_BYTES else ""
    body = {"body": text}
    if text.encode() != content:
        body = {"body_gzip_base64": base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()}
    return {"path": path, "headers": dict(request.headers), "chunked": request.chunked, **body}
