"""Compiled MDL discretisation and C4.5, which both scan rows presorted by each feature.

An `order` entry is `row << 1 | starts_a_new_value`. The best entropy cut never lies inside a run of
one class (Fayyad and Irani), so both first shrink a column to its runs. A one-against-the-rest task
with few positives has very few.
"""

import numpy as np
from numba import njit, uint32, uint64

kernel = njit(nogil=True, cache=True, error_model="numpy")

Array = np.ndarray
END, CLASS, VALUES = range(3)  # columns of a run; VALUES is 0 where no cut may follow it
LEAST_LEAF = 2
CONFIDENCE, CONFIDENCE_Z = 0.25, 0.6744897501960817


def presort(columns: Array) -> Array:
    """The `order` of each row of `columns`, which is `(features, rows)`."""
    rows = np.argsort(columns, axis=1, kind="stable")
    fresh = np.diff(np.take_along_axis(columns, rows, 1).astype(float), axis=1, prepend=-np.inf) > 0
    return (rows << 1 | fresh).astype(np.uint32)


def entropy_table(rows: int) -> Array:
    """`n * log2(n)` for each count."""
    counts = np.arange(rows + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


@kernel
def partition(order: Array, goes_left: Array, spare: Array) -> None:
    """Move the marked rows to the front, keeping both sides sorted and their value marks true."""
    kept = sent = uint64(0)
    fresh_left = fresh_right = uint32(1)
    for i in range(uint64(len(order))):
        entry = order[i]
        side, fresh = uint32(goes_left[entry >> uint32(1)]), entry & uint32(1)
        order[kept], spare[sent] = entry | fresh_left, entry | fresh_right
        fresh_left = uint32((fresh_left | fresh) & (side ^ uint32(1)))
        fresh_right = uint32((fresh_right | fresh) & side)
        kept, sent = kept + uint64(side), sent + uint64(side ^ uint32(1))
    for i in range(sent):
        order[kept + i] = spare[i]


@kernel
def _runs(order: Array, y: Array, margin: int, runs: Array) -> int:
    """Fill `runs`, also ending one at the first and last cut that leaves `margin` rows a side."""
    n, count, emitted = len(order), 0, 0
    previous, values, value_start, pending = y[order[0] >> 1], 1, 0, False
    for i in range(1, n):
        entry = order[uint64(i)]
        label, fresh = y[entry >> uint32(1)], np.int64(entry & uint32(1))
        special = (label != previous) | (i == margin) | (i == n - margin)
        if special or (pending and fresh):
            if not fresh and value_start > emitted:
                # The change is among equal values: cut round them.
                runs[count, END], runs[count, CLASS], runs[count, VALUES] = (
                    value_start,
                    previous,
                    values - 1,
                )
                count += 1
            runs[count, END], runs[count, CLASS], runs[count, VALUES] = i, previous, values * fresh
            count, emitted, previous, pending = count + 1, i, label, not fresh
        values += fresh
        value_start = i if fresh else value_start
    runs[count, END], runs[count, CLASS], runs[count, VALUES] = n, previous, values
    return count + 1


@kernel
def _lowest_entropy(
    runs: Array, first: int, last: int, total: Array, left: Array, margin: int, table: Array
) -> tuple[int, float, float, int]:
    """The best cut among `runs[first:last]`, whose classes count `total`.

    Returns the run before the cut (-1 if none), the entropy of each side times its size, and how
    many cuts were allowed.
    """
    start, end = runs[first - 1, END] if first else 0, runs[last - 1, END]
    left[:] = 0
    left_sum = right_sum = 0.0
    for count in total:
        right_sum += table[count]
    best, best_left, best_right, at, lowest, highest = -1, np.inf, np.inf, start, 0, -1
    for run in range(first, last - 1):
        label, size = runs[run, CLASS], runs[run, END] - at
        had, rest = left[label], total[label] - left[label]
        left_sum += table[had + size] - table[had]
        right_sum += table[rest - size] - table[rest]
        left[label], at = had + size, at + size
        if runs[run, VALUES] and min(at - start, end - at) >= margin:
            lowest, highest = lowest or runs[run, VALUES], runs[run, VALUES]
            below, above = table[at - start] - left_sum, table[end - at] - right_sum
            if below + above < best_left + best_right - 1e-9:
                best, best_left, best_right = run, below, above
    return best, best_left, best_right, highest - lowest + 1


@kernel
def _class_counts(runs: Array, first: int, last: int, counts: Array) -> int:
    """Fill `counts` for `runs[first:last]`; returns how many classes occur."""
    counts[:] = 0
    for run in range(first, last):
        counts[runs[run, CLASS]] += runs[run, END] - (runs[run - 1, END] if run else 0)
    return np.count_nonzero(counts)


@kernel
def _entropy(counts: Array, table: Array) -> float:
    """Entropy in bits, times the number of rows."""
    bits = table[counts.sum()]
    for count in counts:
        bits -= table[count]
    return bits


@kernel
def discretise(orders: Array, y: Array, classes: int, table: Array) -> tuple[Array, Array]:
    """Fayyad and Irani's MDL intervals, for the features that get more than one.

    Returns those features, and a `(features, len(y))` table of interval numbers. A cut costs the
    logarithm of the number of possible cuts, as in Weka's CFS.
    """
    n = orders.shape[1]
    runs, cut_at = np.empty((n + 1, 3), np.int64), np.zeros(n + 1, np.bool_)
    total, side = np.empty(classes, np.int64), np.empty(classes, np.int64)
    features, bins, found = (
        np.empty(len(orders), np.int64),
        np.empty((len(orders), len(y)), np.uint16),
        0,
    )
    for f in range(len(orders)):
        pending, cuts = [(0, _runs(orders[f], y, 0, runs))], 0
        while pending and cuts < 255:
            first, last = pending.pop()
            kinds = _class_counts(runs, first, last, total)
            run, below, above, _ = _lowest_entropy(runs, first, last, total, side, 1, table)
            if run < 0:
                continue
            start, values_before = (
                (runs[first - 1, END], runs[first - 1, VALUES]) if first else (0, 0)
            )
            size, left, whole = total.sum(), runs[run, END] - start, _entropy(total, table)
            cost = np.log2(runs[last - 1, VALUES] - values_before - 1)
            cost += kinds * np.log2(3) + np.log2(1 - 2 * 3.0**-kinds) - kinds * whole / size
            cost += _class_counts(runs, first, run + 1, side) * below / left
            cost += _class_counts(runs, run + 1, last, side) * above / (size - left)
            if whole - below - above > max(cost, 1e-9):
                cut_at[runs[run, END]] = True
                cuts += 1
                pending.append((first, run + 1))
                pending.append((run + 1, last))
        if cuts:
            interval = 0
            for i in range(uint64(n)):
                interval += cut_at[i]
                bins[found, orders[f, i] >> uint32(1)], cut_at[i] = interval, False
            features[found] = f
            found += 1
    return features[:found], bins[:found]


@kernel
def _pessimistic_errors(counts: Array) -> float:
    """A leaf's errors at the upper confidence limit."""
    n = counts.sum()
    wrong = n - counts.max()
    if wrong == 0:
        return n * (1 - CONFIDENCE ** (1 / n)) if n else 0.0
    rate, z = (wrong + 0.5) / n, CONFIDENCE_Z
    root = np.sqrt(rate / n - rate * rate / n + z * z / (4 * n * n))
    return n * (rate + z * z / (2 * n) + z * root) / (1 + z * z / n)


@kernel
def _prune(
    columns: Array,
    y: Array,
    rows: Array,
    feature: Array,
    threshold: Array,
    left: Array,
    counts: Array,
) -> None:
    """Error-based pruning with subtree raising. Leaves `counts` true for the nodes that remain."""
    errors, trial = np.zeros(len(feature)), np.zeros_like(counts)
    stack = [(0, 0, len(rows), False)]
    while stack:
        node, start, end, children_done = stack.pop()
        if not children_done:
            counts[node], middle = 0, start
            for i in range(start, end):
                row = rows[i]
                counts[node, y[row]] += 1
                if feature[node] >= 0 and columns[feature[node], row] <= threshold[node]:
                    rows[i], rows[middle] = rows[middle], row
                    middle += 1
            errors[node] = _pessimistic_errors(counts[node])
            if feature[node] >= 0:
                stack.append((node, start, end, True))
                stack.append((np.int64(left[node]), start, middle, False))
                stack.append((np.int64(left[node] + 1), middle, end, False))
            continue
        first = left[node]
        as_tree = errors[first] + errors[first + 1]
        largest = first + (counts[first + 1].sum() >= counts[first].sum())
        for i in range(start, end):
            at = largest
            while feature[at] >= 0:
                at = left[at] + (columns[feature[at], rows[i]] > threshold[at])
            trial[at, y[rows[i]]] += 1
        as_branch, below = 0.0, [np.int64(largest)]
        while below:
            at = below.pop()
            if feature[at] >= 0:
                below.append(np.int64(left[at]))
                below.append(np.int64(left[at] + 1))
            else:
                as_branch += _pessimistic_errors(trial[at])
                trial[at] = 0
        if errors[node] <= min(as_tree, as_branch) + 0.1:
            feature[node] = -1
        elif as_branch <= as_tree + 0.1:
            feature[node], threshold[node], left[node] = (
                feature[largest],
                threshold[largest],
                left[largest],
            )
            stack.append((node, start, end, False))
        else:
            errors[node] = as_tree


@kernel
def grow_c45(
    columns: Array, orders: Array, usable: Array, y: Array, classes: int, table: Array
) -> tuple[Array, Array, Array, Array]:
    """A pruned C4.5 tree on the features `usable`, whose `orders` it shuffles.

    Returns per node the feature (-1 at a leaf), threshold, left child and class counts.
    """
    width, size = orders.shape
    feature, left = np.full(size + 1, -1, np.int32), np.zeros(size + 1, np.int32)
    threshold = np.zeros(size + 1, np.float32)
    runs, spare, goes_left = (
        np.empty((size + 1, 3), np.int64),
        np.empty(size, np.uint32),
        np.zeros(len(y), np.uint8),
    )
    total, side = np.empty(classes, np.int64), np.empty(classes, np.int64)
    gains, places = np.empty(width), np.empty(width, np.int64)
    stack, nodes = [(0, 0, size)], 1
    while stack:
        node, start, end = stack.pop()
        n = end - start
        total[:] = 0
        for entry in orders[0, start:end]:
            total[y[entry >> 1]] += 1
        if n < 2 * LEAST_LEAF or total.max() == n:
            continue
        whole, margin = (
            _entropy(total, table),
            int(np.ceil(min(max(0.1 * n / classes, LEAST_LEAF), 25))),
        )
        gain_sum, candidates = 0.0, 0
        for f in range(width):
            count = _runs(orders[f, start:end], y, margin, runs)
            run, below, above, allowed = _lowest_entropy(runs, 0, count, total, side, margin, table)
            gains[f] = (whole - below - above - np.log2(allowed)) / n if run >= 0 else 0.0
            if gains[f] > 1e-6:
                places[f], gain_sum, candidates = (
                    runs[run, END],
                    gain_sum + gains[f],
                    candidates + 1,
                )
        best, best_ratio = -1, 0.0
        for f in range(width):  # the best gain ratio among the gains that are average or better
            if gains[f] > 1e-6 and gains[f] >= gain_sum / candidates - 1e-3:
                ratio = gains[f] * n / (table[n] - table[places[f]] - table[n - places[f]])
                if ratio > best_ratio + 1e-6:
                    best, best_ratio = f, ratio
        if best < 0:
            continue
        middle = start + places[best]
        low = columns[usable[best], orders[best, middle - 1] >> 1]
        high = columns[usable[best], orders[best, middle] >> 1]
        halfway = np.float32(0.5 * low + 0.5 * high)
        feature[node], threshold[node], left[node] = (
            usable[best],
            halfway if halfway < high else low,
            nodes,
        )
        for i in range(start, end):
            goes_left[orders[best, i] >> 1] = i < middle
        for f in range(width):
            partition(orders[f, start:end], goes_left, spare)
        stack.append((nodes, start, middle))
        stack.append((nodes + 1, middle, end))
        nodes += 2

    counts = np.zeros((nodes, classes), np.int64)
    _prune(columns, y, orders[0] >> 1, feature[:nodes], threshold, left, counts)
    kept, k = np.zeros(nodes, np.int64), 1  # renumber what is left, breadth first
    for i in range(nodes):
        if i < k and feature[kept[i]] >= 0:
            kept[k], kept[k + 1], left[kept[i]] = left[kept[i]], left[kept[i]] + 1, k
            k += 2
    return feature[kept[:k]], threshold[kept[:k]], left[kept[:k]], counts[kept[:k]]


@kernel
def reach_leaves(X: Array, roots: Array, feature: Array, threshold: Array, left: Array) -> Array:
    """The node at which each row ends in each tree."""
    leaves = np.empty((len(X), len(roots)), np.int32)
    for i in range(len(X)):
        for tree, at in enumerate(roots):
            while feature[at] >= 0:
                at = left[at] + (X[i, feature[at]] > threshold[at])
            leaves[i, tree] = at
    return leaves
