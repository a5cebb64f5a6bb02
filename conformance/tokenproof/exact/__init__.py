"""Exact counts from a model's own files, and the causes of a mismatch."""
