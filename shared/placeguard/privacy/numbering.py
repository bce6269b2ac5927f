"""Small numbers that stand for ids in arrays, and arrays that grow with them."""

from collections.abc import Sequence
from itertools import repeat
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

_Item = TypeVar("_Item", bound=np.generic)


def with_room(array: NDArray[_Item], rows: int) -> NDArray[_Item]:
    """The array itself if it has that many rows, else a longer copy that ends in zeros."""
    if rows <= len(array):
        return array
    # The system gives zeroed pages on first use, so the spare half costs no memory until then.
    longer = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class Numbering(dict[str, int]):
    """Numbers ids as they appear, and forgets an id when nothing refers to it any more."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        """The id of each number; empty where the number is free."""
        self._free: list[int] = []
        self._references = np.zeros(0, np.int64)

    def __missing__(self, id_: str) -> int:
        if self._free:
            number = self._free.pop()
            self.ids[number] = id_
        else:
            number = len(self.ids)
            self.ids.append(id_)
        self[id_] = number
        return number

    def assign(self, ids: Sequence[str]) -> NDArray[np.int32]:
        """The number of each id, new ids included."""
        return np.fromiter(map(self.__getitem__, ids), np.int32, len(ids))

    def find(self, ids: Sequence[str]) -> NDArray[np.int32]:
        """The number of each id, or -1 for an unknown one."""
        return np.fromiter(map(self.get, ids, repeat(-1)), np.int32, len(ids))

    def hold(self, numbers: NDArray[np.int32]) -> None:
        self._references = with_room(self._references, len(self.ids))
        np.add.at(self._references, numbers, 1)

    def release(self, numbers: NDArray[np.int32]) -> None:
        np.subtract.at(self._references, numbers, 1)
        for number in np.unique(numbers[self._references[numbers] == 0]).tolist():
            del self[self.ids[number]]
            self.ids[number] = ""
            self._free.append(number)
