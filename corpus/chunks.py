"""A stream of documents in pieces that fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

# For each process. The first chunk is small, so that results come soon; they double, as large ones batch better.
FIRST_CHARACTERS = 32_000
MOST_CHARACTERS = 512_000
LEAST_WEIGHT = 250  # a record costs memory and time however short it is


def chunks(items: Iterable[Item], length: Callable[[Item], int], processes: int = 1) -> Iterator[list[Item]]:
    """The items in order. A chunk has one for each process, even where a single item would fill it."""
    chunk: list[Item] = []
    filled, room = 0, FIRST_CHARACTERS
    for item in items:
        chunk.append(item)
        filled += max(length(item), LEAST_WEIGHT)
        if filled >= room * processes and len(chunk) >= processes:
            yield chunk
            chunk, filled, room = [], 0, min(2 * room, MOST_CHARACTERS)
    if chunk:
        yield chunk
