"""What the checks of one run share."""

from collections.abc import Callable, Hashable
from contextlib import ExitStack
from typing import Any

from ..client.preflight import preflight
from ..client.target import Target
from ..model.progress import Progress
from ..settings import Settings
from ..spec.api import api
from ..spec.plan import Plan
from .smoke import SmokeTest


class Session(ExitStack):
    """Leaving it ends all traffic."""

    def __init__(self, plan: Plan, settings: Settings, progress: Progress) -> None:
        """`settings` are the plan's, or those aimed at the bundled reference."""
        super().__init__()
        self.plan, self.settings, self.progress = plan, settings, progress
        self.notes: dict[str, None] = {}
        self._kept: dict[Hashable, Any] = {}

    def connect(self) -> None:
        plan = self.plan
        limit = api().limits["requests_a_minute"] if "free.no-rate-limit" in plan.in_profile else 0
        self.target = self.enter_context(Target(self.settings, plan.profile.all_routes(), self.progress, limit))
        preflight(self.target, plan.profile.routes, plan.models[0])
        self.smoke = SmokeTest(self.target, plan)
        absent = self.smoke.absent_routes()
        self.routes = {name: route for name, route in self.target.routes.items() if route not in absent}
        for route in absent:
            self.note(f"The optional route {route.name} ({route.path}) gives no count here, so it was left out.")

    def note(self, sentence: str) -> None:
        self.notes[sentence] = None

    def once[T](self, key: Hashable, work: Callable[[], T]) -> T:
        """The work's result, which is kept for the run."""
        if key not in self._kept:
            self._kept[key] = work()
        kept: T = self._kept[key]
        return kept
