"""What a run tells whoever watches it. The run itself prints nothing."""


class Progress:
    """Does nothing. A display overrides what it shows."""

    def stage(self, name: str, total: int) -> None:
        """A stage of `total` steps begins."""

    def advance(self, steps: int = 1) -> None: ...

    def waiting(self, reason: str) -> None:
        """The run waits for the target; an empty reason says that it goes on. May come from another thread."""

    def announce(self, message: str) -> None:
        """Something to know before the run goes on, such as the number of paid calls."""

    def found(self, headline: str) -> None:
        """A finding so far. Later checks may put it in better words."""
