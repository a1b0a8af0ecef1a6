"""Compiled growing of one predictive clustering tree.

With row weights `a`, label-node weights `w` and `S` the sum of `a` per label node, a set's weighted
variance falls as `Q / W` rises, where `Q = sum(w * S**2)` and `W = sum(a)`. Moving one row to the left
changes only the few sums on its own path, and the right side follows from the totals `T`:
`Q_right = Q_total - 2 * sum(w * T * S_left) + Q_left`.

Indices are unsigned where it matters: numba then omits its check for negative ones.
"""

import numpy as np
from numba import njit, uint32, uint64

kernel = njit(nogil=True, cache=True, error_model="numpy")
# A helper allocates nothing, so it need not count references.
helper = njit(nogil=True, cache=True, error_model="numpy", _nrt=False)
inlined = njit(nogil=True, cache=True, error_model="numpy", inline="always")

Array = np.ndarray
SMALL = 48  # up to this size, sorting by counting beats sorting by digits
TINY = 24  # and up to this size, comparing all pairs beats sorting
LEAST_GAIN = 1e-9
WEIGHT, CROSS, ALONE = range(3)  # columns of the per-row table


@inlined
def _random(state: Array) -> float:
    """Uniform in [0, 1), by SplitMix64."""
    state[0] += uint64(0x9E3779B97F4A7C15)
    z = state[0]
    z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> uint64(31))) >> uint64(11)) * 2.0**-53


@inlined
def _draw(features: Array, drawn: int, state: Array) -> None:
    """One step of a Fisher-Yates shuffle."""
    pick = drawn + int(_random(state) * (len(features) - drawn))
    features[drawn], features[pick] = features[pick], features[drawn]


@helper
def _sort(keys: Array, spare: Array, counts: Array, n: int, span: int) -> None:
    """Put `rank << 32 | place` keys into `spare` by rank. Ranks differ only in the bits of `span`."""
    if n <= SMALL:  # count the smaller keys: no branches, and the compiler vectorises it
        for i in range(uint64(n)):
            counts[i] = (keys[i] >> uint64(32) << uint64(6)) | i
        for i in range(uint64(n)):
            own, place = counts[i], uint32(0)
            for j in range(uint64(n)):
                place = uint32(place + (counts[j] < own))
            spare[place] = keys[i]
        return
    bits, widest = 1, 8 if n < 400 else 11
    while span >> bits:
        bits += 1
    passes = -(-bits // widest)
    step = -(-bits // passes)
    mask = uint64((1 << step) - 1)
    if not passes & 1:  # so that the last pass ends in `spare`
        for i in range(uint64(n)):
            spare[i] = keys[i]
        keys, spare = spare, keys
    for done in range(passes):
        shift = uint64(32 + done * step)
        for digit in range(mask + uint64(1)):
            counts[digit] = 0
        for i in range(uint64(n)):
            counts[(keys[i] >> shift) & mask] += 1
        total = 0
        for digit in range(mask + uint64(1)):
            total, counts[digit] = total + counts[digit], total
        for i in range(uint64(n)):
            digit = (keys[i] >> shift) & mask
            spare[uint32(counts[digit])] = keys[i]
            counts[digit] += 1
        keys, spare = spare, keys


@helper
def _totals(
    keys: Array, n: int, table: Array, slots: Array, depth: int, slot_weight: Array, sums: Array
) -> tuple[float, float]:
    """`W` and `Q` of the rows in `keys`; sets each one's term of `sum(w * T * S_left)`."""
    weight = squares = 0.0
    sums[:] = 0
    for k in range(uint64(n)):
        i = uint32(keys[k])
        weight += table[i, WEIGHT]
        for d in range(uint64(depth)):
            sums[slots[d, i]] += table[i, WEIGHT]
    for k in range(uint64(n)):
        i = uint32(keys[k])
        cross = 0.0
        for d in range(uint64(depth)):
            cross += slot_weight[slots[d, i]] * sums[slots[d, i]]
        table[i, CROSS] = table[i, WEIGHT] * cross + table[i, ALONE]
        squares += table[i, CROSS]
    return weight, squares


@inlined
def _scan(
    keys: Array, n: int, table: Array, slots: Array, depth: int, slot_weight: Array, sums: Array,
    weight: float, squares: float, least: float, to_beat: float,
) -> tuple[float, int]:  # fmt: skip
    """The best gain above `to_beat` along sorted keys, and the last place left of that cut."""
    for slot in range(uint64(len(sums))):
        sums[slot] = 0
    left = own = cross = 0.0
    best, place = to_beat + squares / weight, -1
    for k in range(uint64(n - 1)):
        i = uint32(keys[k])
        a, step = table[i, WEIGHT], 0.0
        for d in range(uint64(depth)):
            held = slots[d, i]
            step += slot_weight[held] * (2 * sums[held] + a)
            sums[held] += a
        own += a * step + table[i, ALONE]
        cross += table[i, CROSS]
        left += a
        right = weight - left
        score = own * right + (squares - 2 * cross + own) * left
        distinct = (keys[k] ^ keys[k + uint64(1)]) >> uint64(32) != 0
        if (score > best * left * right * (1 + 1e-12)) & distinct & (min(left, right) >= least):
            best, place = score / (left * right), np.int64(k)
    return best - squares / weight, place


@helper
def _best_cut(
    keys: Array, n: int, table: Array, slots: Array, depth: int, slot_weight: Array, sums: Array,
    weight: float, squares: float, least: float, to_beat: float,
) -> tuple[float, int]:  # fmt: skip
    """`_scan`, unrolled for the usual lengths of path."""
    if depth == 1:
        return _scan(keys, n, table, slots, 1, slot_weight, sums, weight, squares, least, to_beat)
    if depth == 2:
        return _scan(keys, n, table, slots, 2, slot_weight, sums, weight, squares, least, to_beat)
    if depth == 3:
        return _scan(keys, n, table, slots, 3, slot_weight, sums, weight, squares, least, to_beat)
    return _scan(keys, n, table, slots, depth, slot_weight, sums, weight, squares, least, to_beat)


@helper
def _gain_at(
    keys: Array, n: int, values: Array, threshold: float, table: Array, slots: Array, depth: int,
    slot_weight: Array, sums: Array, weight: float, squares: float, least: float,
) -> float:  # fmt: skip
    """The gain of one given cut, for extra trees."""
    sums[:] = 0
    left = own = cross = 0.0
    for k in range(uint64(n)):
        i = uint32(keys[k])
        taken = np.float64(values[k] <= threshold)
        a = taken * table[i, WEIGHT]
        left += a
        cross += taken * table[i, CROSS]
        own += taken * table[i, ALONE]
        for d in range(uint64(depth)):
            sums[slots[d, i]] += a
    if min(left, weight - left) < least:
        return 0.0
    for slot in range(uint64(len(sums))):
        own += slot_weight[slot] * sums[slot] ** 2
    return own / left + (squares - 2 * cross + own) / (weight - left) - squares / weight


@helper
def _most_promising(
    ranks: Array, rows: Array, features: Array, tries: int, table: Array, slots: Array, depth: int,
    slot_weight: Array, weight: float, squares: float, least: float, scratch: Array,
) -> int:  # fmt: skip
    """The place among the first `tries` features of the one with the best cut, in a tiny node.

    Comparing every pair of rows costs n squared, but needs no sorting and runs on eight features at
    once. It is in single precision, so the cut itself is then found the ordinary way.
    """
    n, lanes, zero = uint64(len(rows)), uint64(-(-tries // 8) * 8), np.float32(0)
    rank, step, side = scratch[0], scratch[1], scratch[2]
    for i in range(n):
        for t in range(uint64(tries)):
            rank[i, t] = ranks[uint64(features[t]), rows[i]]
        for t in range(lanes):
            step[i, t] = table[i, ALONE]
        for j in range(n):
            shared = 0.0
            for d in range(uint64(depth)):
                for e in range(uint64(depth)):
                    shared += slot_weight[slots[d, i]] * (slots[d, i] == slots[e, j])
            side[4 + j, i] = shared * table[i, WEIGHT] * table[j, WEIGHT]
    for i in range(n):  # what row i adds to Q_left as it joins the rows below it
        for j in range(n):
            pair = side[4 + j, i]
            for t in range(lanes if pair else uint64(0)):
                step[i, t] += (pair if rank[j, t] <= rank[i, t] else zero) + (
                    pair if rank[j, t] < rank[i, t] else zero
                )
    total, whole, floor = np.float32(weight), np.float32(squares), np.float32(least * (1 - 1e-5))
    for t in range(lanes):
        side[3, t] = 0
    for i in range(n):  # the cut just above row i
        for t in range(lanes):
            side[0, t] = side[1, t] = side[2, t] = 0
        for j in range(n):
            a, cross = np.float32(table[j, WEIGHT]), np.float32(2 * table[j, CROSS])
            for t in range(lanes):
                taken = np.float32(rank[j, t] <= rank[i, t])
                side[0, t] += taken * a
                side[1, t] += taken * step[j, t]
                side[2, t] += taken * cross
        for t in range(lanes):
            left, right = side[0, t], total - side[0, t]
            score = side[1, t] / left + (whole - side[2, t] + side[1, t]) / right
            side[3, t] = (
                score if (score > side[3, t]) & (left >= floor) & (right >= floor) else side[3, t]
            )
    best = 0
    for t in range(tries):
        best = t if side[3, t] > side[3, best] * (1 + 1e-6) else best
    return best


@inlined
def _between(low: float, high: float, share: float) -> float:
    """A float32 threshold that keeps `low` left and `high` right."""
    threshold = np.float32(np.float64(low) + share * (np.float64(high) - low))
    return threshold if threshold < high else low


@kernel
def grow(
    columns: Array, ranks: Array, gaps: Array, offsets: Array, members: Array, node_weight: Array,
    row_weight: Array, tries: int, least: float, random_cuts: bool, shuffle: bool, seed: int,
) -> tuple[Array, Array, Array, Array, Array, Array, Array, Array]:  # fmt: skip
    """Grow one unpruned tree.

    `columns` and `ranks` are `(features, rows)`; `gaps` marks the features that hold a NaN. Row `r`
    belongs to the label nodes `members[offsets[r]:offsets[r + 1]]`.

    Returns per tree node the feature (-1 at a leaf), threshold, left child (at a leaf, its number)
    and the left side's share of the weight; the leaves' offsets, label nodes and means; and each
    feature's total gain.
    """
    rows = np.flatnonzero(row_weight > 0).astype(np.uint32)
    size, width, labels = len(rows), len(columns), len(node_weight)
    state, features = np.array([seed], np.uint64), np.arange(width)
    feature, left_child = np.full(2 * size, -1, np.int32), np.zeros(2 * size, np.int32)
    threshold, left_share = np.zeros(2 * size, np.float32), np.zeros(2 * size, np.float32)
    leaf_offsets, gains = np.zeros(size + 1, np.int32), np.zeros(width)
    leaf_nodes, leaf_means = np.empty(len(members), np.int32), np.empty(len(members), np.float32)

    totals, holders = np.zeros(labels), np.zeros(labels, np.int32)
    present, slot_of = np.empty(labels + 1, np.uint32), np.zeros(labels, np.uint32)
    slot_weight, all_sums = np.zeros(labels + 1), np.zeros(labels + 1)
    slots = np.empty((np.diff(offsets).max(), size), np.uint32)
    table, values = np.empty((size, 3)), np.empty(size, np.float32)
    keys, spare, counts = (
        np.empty(size, np.uint64),
        np.empty(size, np.uint64),
        np.empty(2048, np.int32),
    )
    moved = np.empty(size, np.uint32)
    screening = 4 <= tries < width and not random_cuts and not gaps.any()
    scratch = np.zeros((3, TINY + 4, max(-(-tries // 8) * 8, TINY)), np.float32)

    stack, nodes, leaves = [(0, 0, size)], 1, 0
    while stack:
        node, start, end = stack.pop()
        here, n = rows[start:end], end - start

        weight, found = 0.0, 0
        for row in here:
            weight += row_weight[row]
            for m in range(uint64(offsets[row]), uint64(offsets[row + uint32(1)])):
                label = uint32(members[m])
                present[uint64(found)] = label
                found += holders[label] == 0
                holders[label] += 1
                totals[label] += row_weight[row]

        # A label node that every row holds cannot affect a split, and one that a single row holds
        # adds a constant. Only the rest get a slot; slot 0 pads short paths.
        used, mixed = 1, False
        for label in present[:found]:
            mixed |= holders[label] < n
            if 1 < holders[label] < n:
                slot_of[label], slot_weight[used] = used, node_weight[label]
                used += 1

        best_gain, best_feature, best_threshold = LEAST_GAIN, -1, np.float32(0)
        if mixed and weight >= 2 * least:
            depth, sums = 0, all_sums[:used]
            for i in range(uint64(n)):
                row, filled, alone = here[i], 0, 0.0
                for m in range(uint64(offsets[row]), uint64(offsets[row + uint32(1)])):
                    label = uint32(members[m])
                    if holders[label] == 1:
                        alone += node_weight[label]
                    elif holders[label] < n:
                        slots[uint64(filled), i] = slot_of[label]
                        filled += 1
                for d in range(uint64(filled), uint64(len(slots))):
                    slots[d, i] = 0
                depth = max(depth, filled)
                table[i, WEIGHT], table[i, ALONE] = row_weight[row], alone * row_weight[row] ** 2

            covered, known_weight, squares, start_at = -1, 0.0, 0.0, 0
            for drawn in range(tries if shuffle else 0):
                _draw(features, drawn, state)
            if screening and n <= min(TINY, tries + 6):
                for i in range(n):
                    keys[i] = i
                known_weight, squares = _totals(keys, n, table, slots, depth, slot_weight, sums)
                pick = _most_promising(
                    ranks, here, features, tries, table, slots, depth, slot_weight,
                    known_weight, squares, least, scratch,
                )  # fmt: skip
                covered, start_at = n, tries - 1
                features[pick], features[start_at] = features[start_at], features[pick]
            for drawn in range(start_at, min(width, 3 * tries + 8)):
                if drawn >= tries:  # none of those drawn could split the node: try some more
                    if best_feature >= 0:
                        break
                    _draw(features, drawn, state)
                f = uint64(features[drawn])

                known, span, first = n, uint32(0), uint32(0)
                if random_cuts or gaps[f]:
                    known = 0
                    for i in range(uint64(n)):
                        keys[known], values[known] = i, columns[f, here[i]]
                        known += values[known] == values[known]
                    if known < 2:
                        continue
                    if not random_cuts:
                        for k in range(uint64(known)):
                            rank = ranks[f, here[keys[k]]]
                            keys[k] |= uint64(rank) << uint64(32)
                            span |= rank
                else:
                    first = ranks[f, here[0]]
                    for i in range(uint64(n)):
                        rank = ranks[f, here[i]]
                        keys[i] = uint64(rank) << uint64(32) | i
                        span |= rank ^ first
                if known < n or covered != n:  # a split is scored on the rows whose value is known
                    known_weight, squares = _totals(
                        keys, known, table, slots, depth, slot_weight, sums
                    )
                    covered = known

                if random_cuts:
                    low = high = values[0]
                    for k in range(uint64(known)):
                        low, high = min(low, values[k]), max(high, values[k])
                    cut = _between(low, high, _random(state))
                    gain = _gain_at(
                        keys, known, values, cut, table, slots, depth, slot_weight, sums,
                        known_weight, squares, least,
                    )  # fmt: skip
                    if low < high and gain > best_gain:
                        best_gain, best_feature, best_threshold = gain, np.int64(f), cut
                elif span:
                    _sort(keys, spare, counts, known, np.int64(span))
                    gain, place = _best_cut(
                        spare, known, table, slots, depth, slot_weight, sums,
                        known_weight, squares, least, best_gain,
                    )  # fmt: skip
                    if place >= 0:
                        low = columns[f, here[uint32(spare[place])]]
                        high = columns[f, here[uint32(spare[place + 1])]]
                        best_gain, best_feature, best_threshold = (
                            gain,
                            np.int64(f),
                            _between(low, high, 0.5),
                        )

        if best_feature < 0:
            at = leaf_offsets[leaves]
            for k in range(found):
                leaf_nodes[at + k], leaf_means[at + k] = (
                    present[k],
                    totals[present[k]] / weight,
                )
            left_child[node], leaf_offsets[leaves + 1] = leaves, at + found
            leaves += 1
        else:
            column, below, above, kept, sent = columns[best_feature], 0.0, 0.0, uint64(0), uint64(0)
            for i in range(uint64(n)):
                values[i] = column[here[i]]
                below += table[i, WEIGHT] * (values[i] <= best_threshold)
                above += table[i, WEIGHT] * (values[i] > best_threshold)
            share = below / (below + above)
            for i in range(uint64(n)):
                goes_left = (
                    values[i] <= best_threshold
                    if values[i] == values[i]
                    else _random(state) < share
                )
                here[kept] = moved[sent] = here[i]
                kept, sent = kept + uint64(goes_left), sent + uint64(not goes_left)
            for i in range(sent):
                here[kept + i] = moved[i]
            middle = start + np.int64(kept)
            feature[node], threshold[node] = best_feature, best_threshold
            left_child[node], left_share[node] = nodes, share
            gains[best_feature] += best_gain
            stack.append((nodes + 1, middle, end))
            stack.append((nodes, start, middle))
            nodes += 2
        for label in present[:found]:
            totals[label], holders[label] = 0, 0

    entries = leaf_offsets[leaves]
    return (
        feature[:nodes].copy(), threshold[:nodes].copy(), left_child[:nodes].copy(),
        left_share[:nodes].copy(), leaf_offsets[: leaves + 1].copy(),
        leaf_nodes[:entries].copy(), leaf_means[:entries].copy(), gains,
    )  # fmt: skip
