"""Findings to a verdict, and the verdict in each format."""
