"""The rules as plain loops, with exact fractions, sharing no code with the package."""

import math
from fractions import Fraction
from itertools import product
from statistics import mean


def haystack(annotation, run, strict):
    names, rows = annotation["predicate_classes"], {tuple(row[:3]): row[3:] for row in run}
    count, triples, results = len(names), {name: [] for name in names}, {}
    for entry, key in product(annotation["data"], ("relations", "neg_relations")):
        for one, other, predicate in entry[key]:
            if predicate == -1:
                continue
            score, rank = 0, count - 1
            if row := rows.get((entry["image_id"], one, other)):
                columns = range(count if strict or predicate == count - 1 else count - 1)
                ranked = sorted(((row[column], column) for column in columns), reverse=True)
                score, rank = row[predicate], ranked.index((row[predicate], predicate))
            triples[names[predicate]].append((key == "relations", score, rank))
    for name, labelled in triples.items():
        true, false = ([t for t in labelled if t[0] == wanted] for wanted in (True, False))
        if len(true) > 3:
            wins = [1 if a[1] > b[1] else 0.5 if a[1] == b[1] else 0 for a in true for b in false]
            tops = [[t[0] for t in labelled if t[2] < k] for k in range(1, count)]
            results[name] = {
                "p-auc": mean(wins) if wins else math.nan,
                "pdd": 1 - mean(sum(top) / len(true) for top in tops),
                "pdo": 1 - mean(sum(top) / len(top) if top else 1 for top in tops),
            }
    return results


def matches(detected, annotated):
    """Return {detection: object}, where each is a class and a set of pixels."""
    candidates = sorted(
        (-Fraction(len(found & wanted), len(found | wanted)), i, j)
        for i, (found_class, found) in enumerate(detected)
        for j, (wanted_class, wanted) in enumerate(annotated)
        if found_class == wanted_class and 2 * len(found & wanted) > len(found | wanted)
    )
    chosen = {}
    for _, i, j in candidates:
        if i not in chosen and j not in chosen.values():
            chosen[i] = j
    return chosen
