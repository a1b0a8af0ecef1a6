"""Compiled feature selection on discretised data: Hall's CFS and Cendrowska's Prism."""

import numpy as np
from numba import njit, uint64

kernel = njit(nogil=True, cache=True, error_model="numpy")

Array = np.ndarray
PATIENCE = 5  # expansions without improvement before the best-first search stops


@kernel
def _ones(word: np.uint64) -> int:
    """Set bits. The compiler turns this idiom into one instruction."""
    word -= (word >> uint64(1)) & uint64(0x5555555555555555)
    word = (word & uint64(0x3333333333333333)) + ((word >> uint64(2)) & uint64(0x3333333333333333))
    word = (word + (word >> uint64(4))) & uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * uint64(0x0101010101010101)) >> uint64(56))


@kernel
def _joint_bits(masks: Array, starts: Array, a: int, b: int, n: int, table: Array) -> float:
    """Joint entropy of two variables times `n`, from one bit mask per value."""
    bits = table[n]
    for i in range(starts[a], starts[a + 1]):
        for j in range(starts[b], starts[b + 1]):
            both = 0
            for word in range(uint64(masks.shape[1])):
                both += _ones(masks[i, word] & masks[j, word])
            bits -= table[both]
    return bits


@kernel
def cfs(bins: Array, y: Array, rows: Array, table: Array) -> tuple[Array, float]:
    """The subset of `bins` with the best merit by forward best-first search, and that merit."""
    width, n = len(bins), len(rows)
    variables, starts = np.empty((width + 1, n), np.uint16), np.zeros(width + 2, np.int64)
    for f in range(width + 1):
        most = 0
        for i in range(uint64(n)):
            variables[f, i] = bins[f, uint64(rows[i])] if f < width else y[uint64(rows[i])]
            most = max(most, variables[f, i])
        starts[f + 1] = starts[f] + most + 1
    masks = np.zeros((starts[-1], (n + 63) // 64), np.uint64)
    for f in range(width + 1):
        for i in range(uint64(n)):
            masks[uint64(starts[f] + variables[f, i]), i >> uint64(6)] |= uint64(1) << (
                i & uint64(63)
            )
    own = np.array([_joint_bits(masks, starts, f, f, n, table) for f in range(width + 1)])

    correlation = np.full((width + 1, width + 1), -1.0)  # symmetrical uncertainty, filled on demand
    tags = (np.arange(1, width + 1) * 0x9E3779B97F4A7C1) ** 3 >> 9
    best, best_merit, stale, seen = np.zeros(width, np.bool_), 0.0, 0, {0}
    queue = [(0.0, 0.0, 0.0, 0, best)]  # merit, relevance, redundancy, tag, members; best first
    while queue and stale < PATIENCE:
        _, relevance, redundancy, tag, subset = queue.pop(0)
        partners = np.append(np.flatnonzero(subset), width)
        stale += 1
        for f in range(width):
            if subset[f] or tag + tags[f] in seen:
                continue
            seen.add(tag + tags[f])
            shared = redundancy + 1
            for g in partners:
                if correlation[f, g] < 0:
                    joint = _joint_bits(masks, starts, f, g, n, table)
                    correlation[f, g] = correlation[g, f] = max(
                        2 - 2 * joint / (own[f] + own[g]), 0
                    )
                shared += 2 * correlation[f, g] * (g < width)
            gained = relevance + correlation[f, width]
            merit, place = gained / np.sqrt(shared), len(queue)
            while place and queue[place - 1][0] < merit:
                place -= 1
            if place < PATIENCE:
                grown = subset.copy()
                grown[f] = True
                queue.insert(place, (merit, gained, shared, tag + tags[f], grown))
                if len(queue) > PATIENCE:
                    queue.pop()
                if merit > best_merit + 1e-5:
                    best, best_merit, stale = grown, merit, 0
    return best, best_merit


@kernel
def _tally(counts: Array, bins: Array, positive: Array, rows: Array, step: int) -> None:
    """Add rows to, or take them from, the counts of each value: all, and positive."""
    for f in range(len(bins)):
        for row in rows:
            counts[f, bins[f, uint64(row)], 0] += step
            counts[f, bins[f, uint64(row)], 1] += step * positive[uint64(row)]


@kernel
def prism(bins: Array, positive: Array, rows: Array) -> Array:
    """Which of `bins` appear in the rules that Prism learns for the positive rows.

    A rule mostly begins like the one before it. So the rows and counts under each prefix of the last
    rule are kept, and only what that rule covered is taken out of them.
    """
    width, values = len(bins), bins.max() + 1
    used, done = np.zeros(width, np.bool_), np.zeros(len(positive), np.bool_)
    tests, covers, counts = [(-1, -1)], [rows], [np.zeros((width, values, 2), np.int64)]
    _tally(counts[0], bins, positive, rows, 1)
    while counts[0][0, :, 1].sum() and not used.all():
        depth, in_rule = 0, np.zeros(width, np.bool_)
        while depth < width and counts[depth][0, :, 1].sum() < counts[depth][0, :, 0].sum():
            test, most_right, its_cover = (-1, -1), 0, 1
            for f in np.flatnonzero(~in_rule):
                for value in range(values):  # the highest accuracy, then the widest cover
                    cover, right = counts[depth][f, value, 0], counts[depth][f, value, 1]
                    lead = right * its_cover - most_right * cover
                    if lead > 0 or (lead == 0 and right > most_right):
                        test, most_right, its_cover = (f, value), right, cover
            in_rule[test[0]] = used[test[0]] = True
            depth += 1
            if depth == len(tests) or tests[depth] != test:
                while len(tests) > depth:
                    tests.pop(), covers.pop(), counts.pop()
                above = covers[-1]
                covers.append(above[(bins[test[0]][above] == test[1]) & ~done[above]])
                tests.append(test)
                counts.append(np.zeros((width, values, 2), np.int64))
                _tally(counts[-1], bins, positive, covers[-1], 1)
        covered = covers[depth][~done[covers[depth]]]
        done[covered] = True
        while len(tests) > depth + 1:
            tests.pop(), covers.pop(), counts.pop()
        for level in counts:
            _tally(level, bins, positive, covered, -1)
    return used
