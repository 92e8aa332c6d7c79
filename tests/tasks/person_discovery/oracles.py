"""The rules as plain loops, with exact fractions, sharing no code with the package."""

import math
import struct
from fractions import Fraction


def edits(one, other, substitution):
    row = list(range(len(other) + 1))
    for i, letter in enumerate(one, 1):
        above, row = row, [i]
        for j, against in enumerate(other, 1):
            change = 0 if letter == against else substitution
            row.append(min(above[j] + 1, row[j - 1] + 1, above[j - 1] + change))
    return row[-1]


def precision_sum(hits):
    return sum(Fraction(sum(hits[:i]), i) for i, hit in enumerate(hits, 1) if hit)


def discovery_2015(query, labels, evidence, reference, proofs, consensus, threshold):
    def likeness(row):
        return 1 - Fraction(edits(query, row[0], 2), len(query) + len(row[0]))

    relevant = {(video, shot) for video, shot, name in reference if name == query}
    name, video, shot, source = best = max(evidence, key=likeness)
    if not likeness(best) > Fraction(str(threshold)):
        precision = correct = 0 if relevant else 1
    else:
        highest = {}
        for *where, who, confidence in labels:
            if who == name and (consensus is None or tuple(where) in consensus):
                highest[*where] = max(confidence, highest.get(tuple(where), -math.inf))
        ranked = sorted(highest, key=lambda where: (-highest[where], where))
        hits = [where in relevant for where in ranked]
        precision = precision_sum(hits) / len(relevant) if relevant else 1
        correct = any((video, shot, query, kind) in proofs for kind in (source, "both"))
    return {"ewmap": precision * correct, "map": precision, "correctness": int(correct)}


def discovery_2016(query, run, reference, depths, strict):
    rows = [(*row[:4], struct.unpack("f", struct.pack("f", row[4]))[0]) for row in run]
    groups, ties = {}, {}
    for index, (_, video, _, name, confidence) in enumerate(rows):
        groups.setdefault((name, confidence, video), []).append(index)
    for group in groups.values():
        for i, index in enumerate(group):
            if strict:
                ties[index] = sorted(group, key=lambda j: (rows[j][2], rows[j][0])).index(index)
            else:
                ties[index] = group.index(sorted(group, key=lambda j: rows[j][2])[i])
    names = {row[3] for row in rows}
    far = {name: Fraction(edits(query, name, 1), max(len(query), len(name))) for name in names}

    def key(index):
        corpus, video, shot, name, confidence = rows[index]
        last = (shot, name, corpus) if strict else (index,)
        return far[name], -confidence, ties[index], video, *last

    shots = [rows[index][:3] for index in sorted(range(len(rows)), key=key)]
    shots = list(dict.fromkeys(shots)) if strict else shots
    relevant = [row[:3] for row in reference if row[3] == query]
    scores = {}
    for depth in depths:
        cut = min(len(relevant), depth)
        hits = [shot in relevant for shot in shots[:cut]]
        scores[f"map@{depth}"] = precision_sum(hits) / cut if cut else 1
    return scores
