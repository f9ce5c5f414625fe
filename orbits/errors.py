"""The one way to fail on bad input."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A file, name or value that cannot be used. The message says why, and what to do about it."""


def plain(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot steer a terminal or a HUD."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in text)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest choice, or else all of them."""
    by_folded = {choice.casefold(): plain(choice) for choice in choices}
    if nearest := difflib.get_close_matches(word.strip().casefold(), by_folded, n=1):
        return f'did you mean "{by_folded[nearest[0]]}"?'
    return f"choose from {', '.join(by_folded.values())}"
