"""Requests to exchanges to findings."""
