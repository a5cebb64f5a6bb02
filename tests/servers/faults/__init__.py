"""Broken servers. Each is the reference with one plausible mistake, listed under the rule that it breaks."""

from . import (
    compat,
    cost,
    errors,
    forms,
    images,
    layout,
    limits,
    model_ids,
    repeats,
    reply,
    roles,
    schemas,
    seams,
    text,
    tidying,
    tools,
)

_TOPICS = (model_ids, reply, text, layout, repeats, roles, tools, tidying, images, compat, cost, limits, errors)
_TOPICS += (forms, schemas, seams)
FAULTS = [fault for topic in _TOPICS for fault in topic.FAULTS]
