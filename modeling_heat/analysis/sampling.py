"""A uniform sample of a stream, in memory that does not grow with it."""

import heapq
import math
from random import Random
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Reservoir(Generic[Item]):
    """Keeps at most `count` items, whose sizes add up to at most `size`. The same stream gives the same sample.

    Each item draws a random lot, and the lowest lots leave first.
    """

    def __init__(self, count: int, size: float = math.inf) -> None:
        self.count, self.size, self.seen = count, size, 0
        self._kept: list[tuple[float, int, int, Item]] = []  # a heap of lot, position, size and item
        self._kept_size, self._lowest_lot, self._random = 0, 0.0, Random(0)

    def add(self, item: Item, size: int = 0) -> None:
        self.seen += 1
        if (lot := self._random.random()) < self._lowest_lot:
            return
        heapq.heappush(self._kept, (lot, self.seen, size, item))
        self._kept_size += size
        while len(self._kept) > self.count or self._kept_size > self.size:
            self._lowest_lot, _, dropped_size, _ = heapq.heappop(self._kept)
            self._kept_size -= dropped_size

    @property
    def is_whole(self) -> bool:
        return len(self._kept) == self.seen

    def items(self) -> list[Item]:
        """In the order in which they came."""
        return [item for _, _, _, item in sorted(self._kept, key=lambda kept: kept[1])]
