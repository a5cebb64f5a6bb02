"""A model's id."""

from collections.abc import Iterable


class ModelId(str):
    """Keeps its spelling, and equals the same id in any letter case. Look it up by ModelId, never by str."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and self.lower() == other.lower()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.lower())


def distinct(names: Iterable[str]) -> list[ModelId]:
    """Each id once, as it was first spelt."""
    return list(dict.fromkeys(map(ModelId, names)))
