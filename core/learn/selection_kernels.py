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
def prism(bins: Array, positive: Array, rows: Array) -> Array:
    """Which of `bins` appear in the rules that Prism learns for the positive rows."""
    width = len(bins)
    used, remaining, covered = np.zeros(width, np.bool_), rows.copy(), rows.copy()
    alive, done = len(rows), np.zeros(len(positive), np.bool_)
    seen, right = np.zeros(256, np.int64), np.zeros(256, np.int64)
    while positive[remaining[:alive]].any() and not used.all():
        covered[:alive], n, in_rule = remaining[:alive], alive, np.zeros(width, np.bool_)
        while not in_rule.all() and not positive[covered[:n]].all():
            best, best_value, best_right, best_seen = -1, 0, 0, 1
            for f in np.flatnonzero(~in_rule):
                most = 0
                for row in covered[:n]:
                    value = bins[f, uint64(row)]
                    seen[value] += 1
                    right[value] += positive[uint64(row)]
                    most = max(most, value)
                for value in range(most + 1):  # the highest accuracy, then the widest cover
                    lead = right[value] * best_seen - best_right * seen[value]
                    if lead > 0 or (lead == 0 and right[value] > best_right):
                        best, best_value, best_right, best_seen = (
                            f,
                            value,
                            right[value],
                            seen[value],
                        )
                    seen[value] = right[value] = 0
            in_rule[best] = used[best] = True
            kept = 0
            for i in range(n):
                covered[kept] = covered[i]
                kept += bins[best, covered[i]] == best_value
            n = kept
        done[covered[:n]] = True
        kept = 0
        for i in range(alive):
            remaining[kept] = remaining[i]
            kept += not done[remaining[i]]
        alive = kept
    return used
