"""The user's own keys in a log."""

import json
from collections.abc import Iterable, Mapping

MOST_KEYS, MOST_LETTERS = 100, 1000


def parse_meta(pairs: Iterable[str]) -> dict[str, str]:
    """Read `KEY=VALUE` options. Raise ValueError with the remedy."""
    meta: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (equals and key.strip()):
            raise ValueError(f"--meta {pair:.60}: give KEY=VALUE, such as driver=P07.")
        if key.strip() in meta:
            raise ValueError(f"--meta gives {key.strip():.60} twice. Keep one.")
        meta[key.strip()] = value
    meta_text(meta)
    return meta


def meta_text(meta: Mapping[str, str]) -> str:
    """Return the keys as a log holds them."""
    if not isinstance(meta, Mapping) or not all(
        isinstance(t, str) for p in meta.items() for t in p
    ):
        raise TypeError(f"meta is {meta!r:.60}. Give a dict of strings to strings.")
    if len(meta) > MOST_KEYS or any(len(key + value) > MOST_LETTERS for key, value in meta.items()):
        raise ValueError(
            f"meta is too large. Give at most {MOST_KEYS} keys, each of {MOST_LETTERS} letters "
            "with its value."
        )
    return json.dumps(dict(meta))
