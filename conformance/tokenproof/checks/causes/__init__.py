"""Joins the failures of a run by their cause, so that one mistake is one finding."""

from .cause import Cause, Sighting
from .grouping import find_causes

__all__ = ["Cause", "Sighting", "find_causes"]
