"""The reference counter: body -> conversation -> prompt -> tokens -> count."""

from .catalog import Catalog
from .counter import Counter
from .errors import ApiError, LoadError

__all__ = ["ApiError", "Catalog", "Counter", "LoadError"]
