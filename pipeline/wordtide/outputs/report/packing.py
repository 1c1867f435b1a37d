"""Data as it travels in the page. assets/data.js is the other end."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from wordtide.text import printable
from wordtide.warehouse.arrays import Array

Record = dict[str, Any]


def packed(values: Array, kind: str) -> dict[str, str]:
    """Numbers of a little-endian type, deflated. All their first bytes come first, and so on,
    which puts like beside like."""
    numbers = np.ascontiguousarray(values, np.dtype(kind).newbyteorder("<")).reshape(-1, 1)
    deflated = zlib.compress(numbers.view(np.uint8).T.tobytes(), 2)
    return {"kind": kind, "bytes": base64.b64encode(deflated).decode()}


def script_json(value: Any) -> str:
    """JSON that cannot end its script element or open a comment in it."""
    text = json.dumps(_visible(value), separators=(",", ":"), allow_nan=False, default=str)
    return text.replace("<", "\\u003c")


def _visible(value: Any) -> Any:
    """Control characters are spelled out, as in the terminal."""
    if isinstance(value, dict):
        return {key: item if key == "bytes" else _visible(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_visible, value))
    return printable(value) if isinstance(value, str) else value
