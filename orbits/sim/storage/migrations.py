"""Bringing the snapshot in an older save or recording up to the current format."""

from contextlib import suppress
from typing import Any


def migrate(snapshot: Any, version: int) -> None:
    """A snapshot of the wrong shape is left for its reader to refuse."""
    with suppress(KeyError, TypeError):
        if version < 2:
            # Format 1 knew no heavy pairs: every rail hung from its parent, which stood still for it.
            world = snapshot["simulation"]["world"]
            world["pinned"] = [body["name"] for body in world["file"]["body"] if "orbit" in body]
            # Its free bodies passed through each other, and where centres met, came out at random.
            world["may_have_strayed"] = True
