"""The checks that counting is free: of the rate limit, and of charge."""

import time
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from ..client import pacing
from ..client.address import KEY_HEADERS
from ..client.evidence import curl, describe, quoted
from ..client.target import Target
from ..model.exchange import Request
from ..routes import Route
from ..routes.route import value_at
from ..spec.api import api
from .answers import what_it_got
from .checker import Checker
from .endings import NotChecked


def _distinct_requests(route: Route, model: str, count: int, words: int = 1) -> list[Request]:
    texts = [f"Sailing {number} at {time.time_ns()}{' today' * words}" for number in range(count)]
    if "chat" not in route.takes:
        return [route.request_for(model, text) for text in texts]
    return [route.request_for(model, {"messages": [{"role": "user", "content": text}]}) for text in texts]


def burst(checker: Checker) -> None:
    """A 429 is looked into where it is met, by the client. This makes sure that a limit would have shown."""
    route, target, count = checker.route, checker.target, pacing.beyond(api().limits["requests_a_minute"]) + 10
    if 0 < target.settings.rate < 1.1 * count:
        raise NotChecked("the configured `rate` is too low to show a limit")
    checker.session.smoke.require(route, checker.model)
    start = time.monotonic()
    exchanges = target.ask_all(_distinct_requests(route, checker.model, count), afresh=True)
    if refused := [exchange for exchange in exchanges if exchange.count is None]:
        summary = f"Of {count} requests in a burst, {len(refused)} fail: one {what_it_got(target, refused[0])}"
        actual = describe(target, refused[0].answer)
        checker.fail(summary, "200 and a count", actual, {"one-of-many": refused[0]}, cause="requests together")
    elif time.monotonic() > start + pacing.MINUTE and not target.sender.pacer.is_guard.get(route.name):
        raise NotChecked(f"the target is too slow to take {count} requests within a minute")


class _Account:
    """The URL that shows the balance or the usage log."""

    def __init__(self, checker: Checker) -> None:
        settings = checker.session.settings
        balance, url = settings.balance, urlsplit(settings.balance["url"])
        self.wait, self._field = balance.get("wait", 2), balance.get("field", "")
        same_origin = url[:2] == urlsplit(settings.target)[:2]
        headers = (settings.headers if same_origin else {}) | balance.get("headers", {})
        # The key goes to no other origin.
        keeps_key = same_origin or {name.lower() for name in headers} & set(KEY_HEADERS)
        self.request = Request("balance", headers=() if keeps_key else (("authorization", None),), query=url.query)
        own = replace(settings, target=f"{url.scheme}://{url.netloc}", headers=headers)
        self.target = checker.session.enter_context(Target(own, {"balance": Route("balance", url.path, "listing")}))

    def read(self) -> Any:
        answer = self.target.send(self.request).answer
        if answer.status != 200:
            raise NotChecked(f"the balance URL answers {describe(self.target, answer)}")
        if not self._field:
            return answer.text if answer.json is None else answer.json
        if (value := value_at(answer.json, self._field)) is None:
            raise NotChecked(f"the balance URL's answer has no field {self._field}")
        return value

    def settled(self) -> Any:
        """The value, once it stands still: earlier counts may yet be charged, and a clock in it proves nothing."""
        earlier = self.read()
        for _ in range(2):
            time.sleep(self.wait)
            later = self.read()
            if later == earlier:
                return later
            earlier = later
        raise NotChecked("the balance changes while nothing is sent: name a steady `field`, and use an idle key")


def no_charge(checker: Checker) -> None:
    session = checker.session
    if not session.settings.balance:
        raise NotChecked("needs `balance` in the config: a URL that shows the balance or the usage log")
    account = _Account(checker)
    before = account.settled()
    for route in session.plan.profile.routes:
        for model in session.smoke.working_models(route):
            requests = [*_distinct_requests(route, model, 3, words=5000), route.request_for(model, " today" * 5000)]
            checker.target.ask_all(requests, afresh=True)
    time.sleep(account.wait)
    if (after := account.read()) != before:
        expected, actual = quoted(account.target, before), quoted(account.target, after)
        detail = f"To read it: {curl(account.target, account.request)}"
        checker.fail("Counting changed the balance or the usage log", expected, actual, detail=detail)
