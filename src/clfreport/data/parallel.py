"""Use a second core on large arrays, where NumPy releases the interpreter's lock."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

WORTH_THREADS = 400_000


def each[Item, Done](work: Callable[[Item], Done], items: Iterable[Item], numbers: int) -> list[Done]:
    """`work` on each item, in order. `numbers` is how much there is to do in all."""
    items = list(items)
    if numbers < WORTH_THREADS or len(items) < 2:
        return list(map(work, items))
    half = len(items) // 2
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(list, map(work, items[half:]))
        return [*map(work, items[:half]), *later.result()]


def pieces(length: int, size: int = 1 << 16) -> list[slice]:
    """Stretches short enough to stay in the processor's cache."""
    return [slice(start, start + size) for start in range(0, length, size)]
