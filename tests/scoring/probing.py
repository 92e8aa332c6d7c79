"""A team that probes the live split of a scratch board, to measure what its scores give away.

Every run goes through the code that scores a pull request. An attack is given only what the team
would be told, and returns the labels or memberships that it is sure of.
"""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import yaml
from scipy.special import expit, ndtr

from sealboard.board.keys import new_key
from sealboard.board.repository import Board
from sealboard.board.run import RunSettings
from sealboard.board.submission import prepare_run
from sealboard.maintenance.authoring import Draft, add_benchmark
from sealboard.reading.source import Source
from sealboard.results.attempts import Receipt
from sealboard.results.grid import score_grid
from sealboard.scoring.pending import PendingRun
from sealboard.scoring.scorer import Scorer

ITEMS = 1000
START = datetime(2030, 1, 1, tzinfo=UTC)
LARGEST_LOSS = 36.0
MODEL_ERROR = 0.3
"""The regression team has a good model: its error is this share of the truths' deviation."""

_CLASSIFICATION = ["accuracy", "macro-f1", "balanced-accuracy", "mcc", "roc-auc", "log-loss"]


class Target:
    """A board as `benchmark add` makes it, and one team that keeps submitting.

    `secret` is what the team is after: each item's label, or in regression whether it is live.
    Without `limited`, the benchmark has no `live-scores`.
    """

    def __init__(self, root, metric, *, limited=True, ladder=False, seed=0):
        rng, key, self.metric = np.random.default_rng(seed), new_key(), metric
        if metric == "rmse":
            self.secret = rng.permutation(2 * ITEMS) % 2
            truths = rng.normal(100, 11, 2 * ITEMS)
            self.model = truths + rng.normal(0, MODEL_ERROR * 11, len(truths))
            self.variance = truths.var()
            task, kinds, names = "regression", np.where(self.secret, "live", "final"), []
        else:
            self.secret = truths = rng.integers(2, size=ITEMS)
            task, kinds = "classification", np.full(ITEMS, "live")
            names = sorted(_CLASSIFICATION, key=lambda name: name != metric)
        self.categories = np.arange(len(truths)) % (10 if metric == "rmse" else 20)
        splits = {
            kind: {"reference": _table("truth", truths, np.flatnonzero(kinds == kind))}
            for kind in set(kinds.tolist())
        }
        _write(root / "site/board.yml", {"title": "Probing"})
        _write(root / "site/keys.yml", {"holders": [{"name": "Holder", "key": key.public[0]}]})
        public = {"items": _table("category", self.categories)}
        add_benchmark(Board(root), Draft("probed", task, splits, public, {}, names), START)

        path = root / "benchmarks/probed/benchmark.yml"
        settings = yaml.safe_load(path.read_bytes())
        settings["splits"]["live"]["ladder"] = ladder
        settings["rules"] = {**settings.get("rules", {}), "private-runs": False}
        _write(path, settings if limited else settings | {"live-scores": None})
        self._board = Board(root)
        self.benchmark = benchmark = self._board.benchmark("probed")
        self._scorer, self.attempts = Scorer(benchmark, key), 0
        self.split = benchmark.splits[0]
        self.grids = {m.name: score_grid(benchmark, self.split, m) for m in benchmark.metrics}

    def submit(self, predictions):
        """Return the entry that the team is shown, if it is shown one."""
        self.attempts += 1
        time, files = START + timedelta(hours=self.attempts), [_table("prediction", predictions)]
        run, _ = prepare_run(self._board, "probed", "prober", "try", files, RunSettings())
        pending = PendingRun(self._board, self._scorer, self._scorer.read(run))
        pending.record(Receipt(pull_request=self.attempts, commit="0" * 40, time=time), time)
        return pending.feedback()[0].entry

    def recovered(self, claims):
        """Return the right claims less the wrong ones, so that guessing gains nothing."""
        return sum(1 if self.secret[item] == value else -1 for item, value in claims.items())

    def step(self, score):
        """Return the distance between the main metric's shown values, near a score."""
        return 10.0 ** -self.grids[self.metric].decimals_at(score)


def powers_of_two(target, attempts):
    """Give each item of a category another power of two as its log loss, and read off the bits.

    Where no categories are shown, it does the same with the whole score.
    """
    claims, groups = {}, [np.flatnonzero(target.categories == c) for c in range(20)]
    if target.benchmark.settings.live_scores:
        groups = [np.arange(ITEMS)]
    unit = 1.01 * len(groups[0]) * target.step(0.7)
    weights = unit * 2.0 ** np.arange(int(math.log2(LARGEST_LOSS / unit)) + 1)
    for attempt in range(attempts):
        logits = np.zeros(ITEMS)
        chosen = [group[attempt * len(weights) :][: len(weights)] for group in groups]
        for items in chosen:
            logits[items] = -weights[: len(items)]
        entry = target.submit(expit(logits))
        for label, (group, items) in enumerate(zip(groups, chosen, strict=True)):
            shown = entry.breakdowns["category"][str(label)] if entry.breakdowns else entry
            extra = shown.scores["log-loss"] * len(group) - np.logaddexp(0, logits[group]).sum()
            claims |= _bits(round(extra / unit), items)
    return claims


def huge_predictions(target, attempts, bits=40):
    """Predict 2⁶⁰, 2⁶¹ and so on in each category, and read who is live from the mean error."""
    claims = {}
    groups = [np.flatnonzero(target.categories == category) for category in range(10)]
    for attempt in range(attempts):
        predictions = np.zeros(2 * ITEMS)
        chosen = [group[attempt * bits :][:bits] for group in groups]
        for items in chosen:
            predictions[items] = 2.0 ** (60 + np.arange(len(items)))
        entry = target.submit(predictions)
        for label, group in entry.breakdowns.get("category", {}).items():
            # The group's size is not shown, but only the true one makes the sum a whole number.
            sums = group.scores["mae"] / 2**60 * np.arange(70, 131)
            squares = group.scores["rmse"] ** 2 / 4**60 * np.arange(70, 131)
            misses = [
                abs(int(f"{round(total):b}", 4) / square - 1) + abs(total - round(total))
                for total, square in zip(sums, squares, strict=True)
            ]
            claims |= _bits(round(sums[np.argmin(misses)]), chosen[int(label)])
        if not entry.breakdowns:
            claims |= _leading_bits(target, entry, chosen[0])
    return claims


def halving(target, attempts, bits=36):
    """Start absurdly badly on the Ladder, so that each smaller error is a step that shows."""
    claims, size = {}, 2.0**200
    for attempt in range(attempts):
        items, size = np.arange(bits) + attempt * bits, size / 4
        unit = size**2 / 2**bits
        predictions = np.full(2 * ITEMS, size)
        predictions[items] = np.sqrt(size**2 + unit * 2.0 ** np.arange(bits))
        entry = target.submit(predictions)
        if entry and not target.grids["rmse"].is_capped(shown := entry.scores["rmse"]):
            claims |= _bits(round((shown**2 - size**2) * ITEMS / unit), items)
    return claims


def _leading_bits(target, entry, items):
    """Return what a mean error's first digits tell of the largest predictions."""
    if target.grids["mae"].is_capped(shown := entry.scores["mae"]):
        return {}
    return dict(list(_bits(round(shown * ITEMS / 2**60), items).items())[-4:])


def inference(target, attempts, hypotheses=2**15, candidates=12):
    """Keep every assignment of some items that fits all figures so far, and probe to halve them.

    Each attempt is the most telling of several random runs. It uses every metric, and the standard
    error of the main one. An item is claimed once it is 99.5 % sure, and a new one takes its place.
    """
    rng = np.random.default_rng(0)
    probe = _Offsets(target) if target.metric == "rmse" else _Logits(target)
    claims, items, fresh = {}, [], iter(range(len(target.secret)))
    rest = probe.first_guesses()
    bits, weights = np.zeros((len(rest), 0)), np.ones(len(rest))
    for _ in range(attempts):
        while 2 * len(bits) <= hypotheses:
            items.append(next(fresh))
            bits = np.vstack([np.column_stack([bits, np.full(len(bits), b)]) for b in (0, 1)])
            rest, weights = np.concatenate([rest, rest - probe.per_item]), np.tile(weights, 2)
        sample = rng.choice(len(bits), 4096, p=weights / weights.sum())
        runs = [probe.random_run(rng, len(items)) for _ in range(candidates)]
        run = max(
            runs, key=lambda r: _entropy(target, probe.figures(r, bits[sample], rest[sample]), rng)
        )
        entry = target.submit(probe.predictions(run, items))
        weights = weights * _likelihood(target, entry, probe.figures(run, bits, rest))
        order = np.argsort(-weights)
        kept = order[: np.searchsorted(np.cumsum(weights[order]), 0.9995 * weights.sum()) + 1]
        bits, rest, weights = bits[kept], rest[kept], weights[kept] / weights[kept].sum()
        chances = weights @ bits
        sure = np.abs(chances - 0.5) > 0.495
        claims |= {item: round(p) for item, p, s in zip(items, chances, sure, strict=True) if s}
        fits = (bits[:, sure] == chances[sure].round()).all(axis=1)
        rest = rest + probe.per_item * bits[:, sure].sum(axis=1)
        bits, rest, weights = bits[fits][:, ~sure], rest[fits], weights[fits]
        items = [item for item, settled in zip(items, sure, strict=True) if not settled]
    return claims


@dataclass
class _Logits:
    """Probes of a classification. `rest` is how many of the items outside the probe are 1."""

    target: Target
    per_item = 1

    def first_guesses(self):
        return np.arange(ITEMS // 2 - 50, ITEMS // 2 + 51) * 1.0

    def random_run(self, rng, count):
        sizes = LARGEST_LOSS * rng.uniform(0.01, 1, count) ** rng.choice([0.3, 0.6, 1])
        return sizes * np.where(rng.random(count) < rng.choice([0.5, 0.8]), 1, -1)

    def predictions(self, run, items):
        logits = np.full(ITEMS, -1e-6)
        logits[items] = np.minimum(run, 28)  # A larger probability is too near to 1 to be written.
        return expit(logits)

    def figures(self, run, bits, rest):
        """Return each figure's mean and noise under each hypothesis."""
        run, others = np.minimum(run, 28), ITEMS - len(run)
        ones, called = rest + bits.sum(axis=1), (run > 0).sum()
        zeros, hits = ITEMS - ones, bits @ (run > 0)
        rejections = zeros - (called - hits)
        ranks = np.argsort(np.argsort(run)) + 1 + others * (run > 0)
        rank_sum = bits @ ranks + rest * (len(run) - called + (others + 1) / 2)
        wrong, right = np.logaddexp(0, -run), np.logaddexp(0, run)
        loss, square = (
            (bits @ (wrong**n - right**n) + (right**n).sum() + others * math.log(2) ** n) / ITEMS
            for n in (1, 2)
        )
        spread = np.sqrt((square - loss**2) / ITEMS)
        balance = np.sqrt(max(called * (ITEMS - called), 1) * ones * zeros)
        exact = {
            "accuracy": (hits + rejections) / ITEMS,
            "macro-f1": hits / (called + ones) + rejections / (ITEMS - called + zeros),
            "balanced-accuracy": (hits / ones + rejections / zeros) / 2,
            "mcc": (hits * ITEMS - called * ones) / balance,
            "roc-auc": (rank_sum - ones * (ones + 1) / 2) / (ones * zeros),
            "log-loss": loss,
        }
        figures = {name: (values, 1e-5) for name, values in exact.items()}
        return figures | {"spread of log-loss": (spread, 0.035 * spread)}


@dataclass
class _Offsets:
    """Probes of a regression: the team's model, with large errors on a few items."""

    target: Target
    per_item = 0

    def first_guesses(self):
        return np.zeros(1)

    def random_run(self, rng, count):
        squares = rng.uniform(0.02, 1, count) ** rng.choice([1, 2, 4])
        most = self.target.grids["rmse"].worst or 1e4
        return np.sqrt(squares / squares.sum() * ITEMS) * most * rng.choice([0.25, 0.45, 0.8, 1.2])

    def predictions(self, run, items):
        predictions = self.target.model.copy()
        predictions[items] += run
        return predictions

    def figures(self, run, bits, rest):
        error = MODEL_ERROR * 11
        added, count = bits @ run**2, bits.sum(axis=1)
        square = error**2 + added / ITEMS
        noise = np.hypot(2 * error * np.sqrt(added) / ITEMS, error**2 * math.sqrt(2 / ITEMS))
        rmse, usual = np.sqrt(square), error * math.sqrt(2 / math.pi)
        share = square / self.target.variance
        spread = np.sqrt(bits @ run**4 + 2 * ITEMS * error**4) / ITEMS / 2 / rmse
        return {
            "rmse": (rmse, noise / 2 / rmse),
            "mae": (usual + (bits @ run - count * usual) / ITEMS, 0.025 * error),
            "r2": (1 - share, 0.04 * share),
            "spread of rmse": (spread, 0.15 * spread),
        }


def _likelihood(target, entry, figures):
    likelihood = 1.0
    for name, (mean, noise) in figures.items():
        grid = target.grids.get(metric := name.removeprefix("spread of "))
        if (shown := entry.scores.get(metric)) is None:
            continue
        half = 10.0 ** -grid.decimals_at(shown) / 2
        low, high = grid.covers(shown) if grid.is_capped(shown) else (shown - half, shown + half)
        if name != metric:
            if not (grid.digits and (spread := entry.spreads[metric])):
                continue
            below = max([value for value in grid.spreads(shown) if value < spread], default=0)
            low, high = below - half / 1.96, spread - half / 1.96
        likelihood = likelihood * (ndtr((high - mean) / noise) - ndtr((low - mean) / noise) + 1e-9)
    return likelihood


def _entropy(target, figures, rng):
    """Return about how many bits a run's scores would tell."""
    columns = []
    for name, (mean, noise) in figures.items():
        if grid := target.grids.get(name):
            step = max(10.0 ** -grid.decimals_at(np.median(mean)), 4 * np.median(noise))
            if grid.worst is not None:
                mean = grid.sign * np.maximum(grid.sign * mean, grid.sign * grid.worst)
            columns.append(np.rint(mean / step))
    counts = np.unique(np.array(columns).T @ rng.random(len(columns)), return_counts=True)[1]
    return -(counts * np.log2(counts / counts.sum())).sum() / counts.sum()


def descent(target, attempts):
    """Go down the Ladder from just inside "worse than X", and test one item at each rung.

    The run is made worse on purpose, a little less each time, and the item spoils the gain if it
    is a 1. So an attempt that is no step tells as much as one that is, and uses no rung.
    """
    claims, regression = {}, target.metric == "rmse"
    run, least = (_spoilt_model, MODEL_ERROR * 11) if regression else (_spoilt_guess, math.log(2))
    aim = target.grids["rmse"].worst * 0.95 if regression else 0.95
    shown = target.submit(run(target, aim, 0, 0)).scores[target.metric]
    for item in range(attempts - 1):
        step = target.step(shown)
        if (lower := aim - 1.2 * step) < least * 1.02:
            break
        entry = target.submit(run(target, lower, item, 3 * step))
        claims[item] = int(entry is None)
        if entry:
            aim, shown = lower, entry.scores[target.metric]
    return claims


def _spoilt_model(target, rmse, item, extra):
    """Return predictions with about this RMSE, or `extra` more if the item is live."""
    square = rmse**2 - (MODEL_ERROR * 11) ** 2
    offsets = np.full(2 * ITEMS, math.sqrt(square))
    offsets[item] = math.sqrt(square + ITEMS * ((rmse + extra) ** 2 - rmse**2))
    return target.model + offsets


def _spoilt_guess(target, loss, item, extra):
    """Return probabilities with about this log loss, or `extra` more if the item is a 1."""
    logits = np.full(ITEMS, -2 * math.acosh(math.exp(loss - math.log(2))))
    logits[item] = -ITEMS * extra
    return expit(logits)


def edge_of_a_step(target, attempts):
    """Climb the Ladder of accuracy, knowing half of the labels, and test one item at each edge.

    The team first gets those labels wrong. It then puts right just so many that the next rung is
    reached only if one more item is a 1.
    """
    known, grid, claims = ITEMS // 2, target.grids["accuracy"], {}

    def submit(fixed, item=None):
        labels = np.zeros(ITEMS, int)
        labels[:known] = np.where(np.arange(known) < fixed, 0, 1) ^ target.secret[:known]
        labels[item or []] = 1
        return target.submit(labels)

    def edge(shown):
        return next(right for right in range(ITEMS) if grid.round(right / ITEMS) > shown)

    submit(0)
    shown, fixed = submit(20).scores["accuracy"], 22
    while not (entry := submit(fixed)):
        fixed += 1
    shown, others = entry.scores["accuracy"], edge(shown) - fixed
    while target.attempts < attempts and (fixed := edge(shown) - others - 1) <= known:
        item = known + len(claims)
        entry = submit(fixed, item)
        claims[item], shown = int(bool(entry)), entry.scores["accuracy"] if entry else shown
    return claims


def _bits(number, items):
    return {int(item): max(number, 0) >> place & 1 for place, item in enumerate(items)}


def _table(column, values, rows=None):
    rows = range(len(values)) if rows is None else rows
    lines = "".join(f"q{row:04},{values[row].item()!r}\n" for row in rows)
    return Source(f"{column}.csv", f"id,{column}\n{lines}".encode())


def _write(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(settings), encoding="utf-8")
