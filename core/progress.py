"""How long work reports its progress and is cancelled."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all. It cancels the work by raising `Cancelled`."""

CORES = min(os.cpu_count() or 1, 8)


class Cancelled(Exception):
    """The user stopped the work."""


def silent(done: int, total: int) -> None:
    """The progress of work that nobody watches."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a stage that takes the shares `start` to `end` of the whole."""
    return lambda done, total: progress(
        int(1000 * (start + (end - start) * done / max(total, 1))), 1000
    )


def each(
    work: Callable[[T], R], items: Iterable[T], threads: int = CORES, progress: Progress = silent
) -> Iterator[R]:
    """Results in order, from threads that run only a little ahead so that memory stays flat."""
    waiting = deque(items)
    total = len(waiting)
    running: deque[Future[R]] = deque()
    progress(0, total)
    pool = ThreadPoolExecutor(threads)
    try:
        for done in range(1, total + 1):
            while threads > 1 and waiting and len(running) < 2 * threads:
                running.append(pool.submit(work, waiting.popleft()))
            yield running.popleft().result() if running else work(waiting.popleft())
            progress(done, total)
    finally:
        pool.shutdown(cancel_futures=True)
