"""What is known of one model on one side of a comparison."""

from dataclasses import dataclass, field

Count = int | str
REFUSED = "refused"
VARIES = "varies"
"""Correct servers differ on this probe, so a count made from the files binds none of them."""

_BY_UNICODE_VERSION = ("normalisation/recent-marks",)


@dataclass
class Record:
    counts: dict[str, Count] = field(default_factory=dict)
    """By key: "group/name route"."""
    ids: dict[str, str] = field(default_factory=dict)
    """By key: a digest of the token ids, where the route gives them."""
    files: dict[str, str] = field(default_factory=dict)
    """A digest of each part of the model's files, where those are at hand."""
    profile: str = ""
    text_routes: list[str] = field(default_factory=list)
    """The routes that take a bare text. On any other, a text was sent as a user's turn."""

    def mark_what_varies(self) -> None:
        """How a normaliser orders recent combining marks depends on the library's version of Unicode."""
        if self.files.get("normaliser", "none") != "none":
            for key in self.counts:
                if key.startswith(_BY_UNICODE_VERSION):
                    self.counts[key] = VARIES
                    self.ids.pop(key, None)


def key_for(probe_id: str, route: str) -> str:
    return f"{probe_id} {route}"


def probe_of(key: str) -> str:
    return key.partition(" ")[0]


def route_of(key: str) -> str:
    return key.partition(" ")[2]


def group_of(key: str) -> str:
    return key.partition("/")[0]
