"""Whether the target requests an image's URL: the URL leads to a listener of our own."""

import secrets
import time

from ..client.listener import Listener
from ..client.proxies import is_loopback
from ..spec.images import image_file
from .checker import Checker
from .endings import NotChecked, PartlyChecked
from .judge import judge, queue_requests

BACKGROUND_FETCH_SECONDS = 0.5
_MAY_BE_UNREACHABLE = (
    "no fetch was seen, but a target in a container cannot reach this machine's loopback; set `listener` in the config"
    ' to an address that it can reach, such as {url: "http://127.0.0.1:0"} if it runs right here'
)


def _listener(checker: Checker) -> Listener:
    session = checker.session
    png = image_file((896, 896), "png-bilevel")  # weighs what a URL does, so only the fetch is at fault
    return session.once("listener", lambda: session.enter_context(Listener(png, **session.settings.listener)))


def _ticket(checker: Checker) -> str:
    return checker.session.once(("ticket", checker.check.id), lambda: secrets.token_hex(8))


def queue_images(checker: Checker) -> None:
    if not (checker.session.settings.listener or is_loopback(checker.target.url)):
        raise NotChecked("a remote target needs `listener` in the config: an address at which it can reach us")
    queue_requests(checker, checker.expand(listener=f"{_listener(checker).url}/{_ticket(checker)}"))


def not_fetched(checker: Checker) -> None:
    exchanges = dict(zip(checker.case.requests, (pending.result() for pending in checker.pending), strict=True))
    # A fetch in the background may come after the count.
    answered_at = max(pending.batch.done_at for pending in checker.pending) or time.monotonic()
    time.sleep(max(0, answered_at + BACKGROUND_FETCH_SECONDS - time.monotonic()))
    if _listener(checker).was_asked_for(_ticket(checker)):
        summary = "The target downloads an image that is given by URL"
        checker.fail(summary, "no request for the URL", "the suite's listener was asked for it", exchanges)
        return
    judge(checker)
    if not checker.failures and not checker.session.settings.listener:
        raise PartlyChecked(_MAY_BE_UNREACHABLE)
