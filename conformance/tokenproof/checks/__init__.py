"""Judges exchanges, and joins what fails by its cause."""
