"""Arguments from scripts, turned into clean values or refused."""

import math
from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import DresserError

MAX_MAP_SIDE = 16384
MAX_COORDINATE = 1e12  # squared distances must stay inside single precision
MAX_NAME_LENGTH = 255


def number(value: Any, what: str, low: float = -math.inf, high: float = math.inf) -> float:
    result = _as_float(value, what)
    if not math.isfinite(result):
        raise DresserError(f"{what} must be a finite number, not {result}")
    if not low <= result <= high:
        span = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise DresserError(f"{what} must be {span}, not {result:g}")
    return result


def _as_float(value: Any, what: str) -> float:
    try:
        if not isinstance(value, str | bytes):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise DresserError(f"{what} must be a number, not {value!r}")


def length(value: Any, what: str) -> float:
    result = number(value, what)
    if not 1 / MAX_COORDINATE <= result <= MAX_COORDINATE:
        raise DresserError(f"{what} must be greater than 0 and at most 1e12, not {result:g}")
    return result


def fraction(value: Any, what: str) -> float:
    return number(value, what, 0, 1)


def whole(value: Any, what: str, low: float = -math.inf, high: float = math.inf) -> int:
    result = number(value, what, low, high)
    if result != int(result):
        raise DresserError(f"{what} must be a whole number, not {result:g}")
    return int(value) if isinstance(value, Integral) else int(result)


def choice(value: Any, what: str, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise DresserError(f"{what} must be one of {', '.join(options)}; not {value!r}")
    return value


def name(value: Any, what: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise DresserError(f"{what} must be some text, not {value!r}")
    if len(value) > MAX_NAME_LENGTH:
        raise DresserError(f"{what} is longer than {MAX_NAME_LENGTH} characters; shorten it")
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in value):
        raise DresserError(f"{what} {value!r} has a character that Blender cannot store")
    return value


def array(value: Any, what: str) -> NDArray[np.float64]:
    try:
        listed = value if hasattr(value, "__len__") else list(value)
        result = np.array(listed, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise DresserError(f"{what} must be made of numbers, in rows of equal length") from None
    if not np.isfinite(result).all():
        raise DresserError(f"{what} must be finite, but there is a NaN or an infinity")
    return result


def points(value: Any, what: str = "points") -> NDArray[np.float64]:
    """(n, 3) from any such sequence, or from a single point."""
    result = array(value, what)
    if result.shape in {(3,), (0,)}:
        result = result.reshape(-1, 3)
    if result.ndim != 2 or result.shape[1] != 3:
        raise DresserError(f"{what} must have the shape (n, 3), not {result.shape}")
    if np.abs(result).max(initial=0) > MAX_COORDINATE:
        raise DresserError(f"{what} must lie within 1e12 units of the origin")
    return result


def point(value: Any, what: str = "point") -> NDArray[np.float64]:
    is_plain = type(value) is tuple and len(value) == 3
    if is_plain and all(type(x) is float and abs(x) <= MAX_COORDINATE for x in value):
        return np.array(value)  # as every mouse move gives it
    result = points(value, what)
    if len(result) != 1:
        raise DresserError(f"{what} must be three numbers: x, y and z")
    return result[0]


def direction(value: Any, what: str = "direction") -> NDArray[np.float64]:
    result = point(value, what)
    size = np.linalg.norm(result)
    if size == 0:
        raise DresserError(f"{what} must not be zero")
    return result / size


def span(value: Any, what: str) -> tuple[float, float]:
    """(low, high), where None or an infinity leaves an end open."""
    try:
        low, high = value
    except (TypeError, ValueError):
        raise DresserError(f"{what} must be a pair (low, high), not {value!r}") from None
    low = -math.inf if low is None else _as_float(low, what)
    high = math.inf if high is None else _as_float(high, what)
    if not low <= high:
        raise DresserError(f"{what} must run from low to high, not from {low:g} to {high:g}")
    return low, high


def slope(value: Any) -> tuple[float, float]:
    low, high = span(value, "slope")
    if low > math.pi + 1e-4:
        raise DresserError(f"slope is in radians, at most pi, so nothing lies above {low:g}")
    return low, high


def color(value: Any, what: str = "color") -> tuple[float, float, float]:
    result = array(value, what)
    if result.shape not in {(3,), (4,)} or result.min() < 0:
        raise DresserError(f"{what} must be red, green and blue, none below 0; not {value!r}")
    return float(result[0]), float(result[1]), float(result[2])


def resolution(value: Any) -> tuple[int, int]:
    sides = tuple(value) if np.iterable(value) and not isinstance(value, str) else (value, value)
    if len(sides) != 2:
        raise DresserError(f"resolution must be a number or (width, height), not {value!r}")
    width, height = (whole(side, "resolution", 1, MAX_MAP_SIDE) for side in sides)
    return width, height


def bits(value: Any) -> int:
    if whole(value, "bits") not in {8, 16}:
        raise DresserError(f"bits must be 8 or 16, not {value}")
    return int(value)
