"""LangGraph's rules for which values fit a filter, and which namespaces a pattern."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from langgraph.store.base import MatchCondition

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


def fits(value: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """Whether each member that a filter names is as it says."""
    return all(_is(value.get(name), condition) for name, condition in wanted.items())


def _is(value: Any, condition: Any) -> bool:
    if isinstance(condition, Mapping):
        if any(name.startswith("$") for name in condition):
            return all(_compares(value, name, operand) for name, operand in condition.items())
        return isinstance(value, dict) and fits(value, condition)
    if isinstance(condition, list | tuple):
        return isinstance(value, list) and len(value) == len(condition) and all(map(_is, value, condition))
    return bool(value == condition)


def _compares(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise ValueError(f"a filter has the operator {name}: use $eq, $ne, {', '.join(_ORDERINGS)}")
    try:
        return _ORDERINGS[name](float(value), float(operand))
    except (TypeError, ValueError):  # Text, such as a date, has an order too. A missing member has none.
        return isinstance(value, str) and isinstance(operand, str) and _ORDERINGS[name](value, operand)


def matches(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    """Whether a namespace begins or ends with a pattern, in which * is any label."""
    step = {"prefix": 1, "suffix": -1}[condition.match_type]
    pairs = zip(namespace[::step], condition.path[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(wanted in ("*", label) for label, wanted in pairs)
