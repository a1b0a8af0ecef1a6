"""Compiled distance-weighted nearest neighbours for one-against-the-rest tasks."""

import numpy as np
from numba import njit, uint64

kernel = njit(nogil=True, cache=True, error_model="numpy")

Array = np.ndarray
NEIGHBOURS = 5
BLOCK = 64


@kernel
def _distances(
    columns: Array, query: Array, features: Array, start: int, end: int, out: Array
) -> None:
    """Squared distances to rows `start` to `end`, into the same places of `out`."""
    for i in range(uint64(start), uint64(end)):
        out[i] = 0
    for f in features:
        value = query[f]
        for i in range(uint64(start), uint64(end)):
            out[i] += (columns[f, i] - value) * (columns[f, i] - value)


@njit(nogil=True, cache=True, inline="always")
def _offer(distance: float, positive: bool, nearest: Array, is_positive: Array) -> int:
    """Put a row among the nearest, in place of the farthest. Returns the change in positives."""
    change, place = np.int64(positive) - np.int64(is_positive[-1]), NEIGHBOURS - 1
    while place and nearest[place - 1] > distance:
        nearest[place], is_positive[place] = nearest[place - 1], is_positive[place - 1]
        place -= 1
    nearest[place], is_positive[place] = distance, positive
    return change


@kernel
def posteriors(
    X: Array,
    columns: Array,
    y: Array,
    starts: Array,
    related: Array,
    offsets: Array,
    features: Array,
) -> Array:
    """The positive share of the 5 nearest rows, weighted by 1 / distance, for each query and task.

    Rows are sorted by class, and class `c` has those from `starts[c]`. Task `t` is for class
    `t % classes`, on `features[offsets[t]:offsets[t + 1]]`, without the rows of related classes.
    The positives are placed first, and the search stops once negatives have pushed them all out.
    """
    width, size = columns.shape
    classes, tasks = len(starts) - 1, len(offsets) - 1
    answer = np.zeros((len(X), tasks), np.float32)
    on_all, on_some, everything = (
        np.empty(size, np.float32),
        np.empty(size, np.float32),
        np.arange(width).astype(np.int32),
    )
    nearest, is_positive = np.empty(NEIGHBOURS, np.float32), np.empty(NEIGHBOURS, np.bool_)
    for q in range(len(X)):
        query = X[q]
        _distances(columns, query, everything, 0, size, on_all)
        # Begin among the rows of the nearest class: they are the likeliest to end a search.
        first_block, blocks = starts[y[on_all.argmin()]] // BLOCK, -(-size // BLOCK)
        for task in range(tasks):
            c, chosen = task % classes, features[offsets[task] : offsets[task + 1]]
            partial = len(chosen) < width
            distances = on_some if partial else on_all
            nearest[:], is_positive[:], positives = np.inf, False, 0
            if partial:
                _distances(columns, query, chosen, starts[c], starts[c + 1], on_some)
            for i in range(starts[c], starts[c + 1]):
                if distances[i] < nearest[-1]:
                    positives += _offer(distances[i], True, nearest, is_positive)
            for block in range(first_block, first_block + blocks):
                start = block % blocks * BLOCK
                end = min(start + BLOCK, size)
                if partial:
                    _distances(columns, query, chosen, start, end, on_some)
                for k in range(uint64(start), uint64(end)):
                    if distances[k] < nearest[NEIGHBOURS - 1] and not related[c, y[k]]:
                        positives += _offer(distances[k], False, nearest, is_positive)
                if not positives:
                    break
            if positives:
                agreeing = total = 0.0
                for n in range(NEIGHBOURS):
                    weight = 1 / (np.sqrt(nearest[n] / len(chosen)) + 1e-3)
                    agreeing, total = agreeing + weight * is_positive[n], total + weight
                answer[q, task] = agreeing / total
    return answer
