"""How a request is spelt on one route, and where its count and its errors are."""

from .route import ENDPOINTS, MODEL_LIST, SIMPLEST_TEXT, NotOnRoute, Route, provider_routes

__all__ = ["ENDPOINTS", "MODEL_LIST", "SIMPLEST_TEXT", "NotOnRoute", "Route", "provider_routes"]
