"""A job as the caller gave it, made ready to send."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .arrays import dense, is_sparse
from .errors import InvalidInput
from .json_text import array_text, plain

# Where a job holds arrays.
ARRAY_FIELDS = "A y x_true A.rows A.signs A.permutation A.kernel signal.dictionary signal.basis".split()
# Past this many values of x or y, a second request for the result in binary is quicker than reading its JSON.
MOST_JSON_VALUES = 1024
# A job that is kept for less may be gone before a second request.
LEAST_KEEP_S = 30


def checked(value: Any, field: str) -> Any:
    """`value`, with a NumPy array or a sparse matrix wherever a job holds an array."""
    if is_sparse(value):
        return value
    if isinstance(value, Mapping):
        return {key: checked(item, f"{field}.{key}".lstrip(".")) for key, item in value.items()}
    if isinstance(value, float | np.floating) and not math.isfinite(value):  # JSON has no way to write it
        error = InvalidInput(f"{field}: found {value}, expected a finite number")
        error.field = field
        raise error
    if field not in ARRAY_FIELDS or value is None or isinstance(value, str):
        return plain(value) if isinstance(value, np.ndarray) else value
    return dense(value, field)


def check_labels(A: Any, y: Any) -> None:
    """Rows are paired by position, which is not what a pandas user expects of two sorted in different ways."""
    rows: Any = getattr(A, "index", None)
    labels: Any = getattr(y, "index", None)
    if hasattr(rows, "equals") and hasattr(labels, "equals") and not rows.equals(labels) and set(rows) == set(labels):
        raise ValueError("y: found the labels of A's rows in another order; pass y.loc[A.index], or y.to_numpy()")


def unmask(keys: dict[str, Any]) -> None:
    """Puts indices in the place of a mask in A.rows. It has the signal's shape, and so gives that too."""
    A: Any = keys.get("A")
    signal = keys.get("signal") or {}
    mask = A.get("rows") if type(A) is dict else None  # a dok_matrix is a dict too
    if not isinstance(mask, np.ndarray) or mask.dtype != bool or not isinstance(signal, dict):
        return
    shape = tuple(np.ravel(signal.get("shape") or mask.shape).tolist())
    is_flat = mask.size in (*mask.shape, *shape)
    if mask.shape != shape and not (is_flat and mask.size == np.prod(shape)):
        raise ValueError(f"A.rows: found a mask of shape {mask.shape}, expected {shape} as signal.shape has")
    keys["A"], keys["signal"] = {**A, "rows": np.flatnonzero(mask)}, {**signal, "shape": shape}


def text_of(value: Any, id_of: Callable[[Any], str | None]) -> str:
    if is_sparse(value) or isinstance(value, np.ndarray):
        id = id_of(value)
        return json.dumps({"id": id}) if id else array_text(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(str(key))}:{text_of(item, id_of)}" for key, item in value.items()) + "}"
    return json.dumps(value, default=plain)


def shape_of(value: Any) -> tuple[int, ...]:
    return getattr(value, "shape", (0,))


class Spec:
    def __init__(self, keys: Mapping[str, Any]) -> None:
        check_labels(keys.get("A"), keys.get("y"))
        self.keys = checked(keys, "")
        unmask(self.keys)

    def body(self, id_of: Callable[[Any], str | None]) -> bytes:
        """`id_of` gives the id of an array's upload, or None for one that goes in the body."""
        return text_of(self.keys, id_of).encode()

    def wants_binary_result(self) -> bool:
        """A guess from the shapes. Either way the result is the same."""
        try:
            A, y, signal, keep_s = (self.keys.get(key) for key in ("A", "y", "signal", "keep_s"))
            length = max(shape_of(A)[-1], int(np.prod((signal or {}).get("shape") or 0)))
            values = max(math.prod(shape_of(y)), length * math.prod(shape_of(y)[1:]))
            return values > MOST_JSON_VALUES and (keep_s is None or keep_s >= LEAST_KEEP_S)
        except (AttributeError, IndexError, TypeError, ValueError):
            return False  # the server will say what is wrong
