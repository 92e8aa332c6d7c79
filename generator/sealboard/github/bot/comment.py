"""The text of the bot's comment on a pull request."""

from collections.abc import Sequence

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.suite import Suite
from sealboard.errors import Problem
from sealboard.github.bot.markdown import bullet, code, plain
from sealboard.github.bot.verdict import RunFeedback, SuiteFeedback, Verdict
from sealboard.metrics.base import Metric
from sealboard.results.private import write_figure
from sealboard.results.standings import Entry, shown_metrics
from sealboard.scoring.feedback import SplitFeedback

MARKER = "<!-- sealboard -->"

_SIGNS = {"success": "✅", "pending": "⏳", "failure": "❌", "error": "⚠️"}
_FOOTER = " This comment is kept up to date. Comment <code>/score</code> to have it checked again."
_PRIVATE = (
    "This run is private: it is not on the site, and gets no place at the reveal. To enter it, "
    "send it again without `--private` before the close, which costs no attempt."
)
_MOST_PROBLEMS = 20
_LONGEST = 60_000


def write_comment(verdict: Verdict, head: str) -> str:
    """Return the comment for a verdict on a commit."""
    blocks = [f"{MARKER}\n### {_SIGNS[verdict.state]} {verdict.headline}"]
    blocks += [_bullets(verdict.problems), *verdict.notes]
    together = [run for entry in verdict.suites if len(entry.runs) > 1 for run in entry.runs]
    for run in verdict.runs:
        blocks += [] if any(run is other for other in together) else _run_section(run)
    for entry in verdict.suites:
        blocks += _suite_section(entry)
    text = "\n\n".join(filter(None, blocks))
    if len(text) > _LONGEST:  # Cut between lines, so that no code span is left open.
        text = text[:_LONGEST].rpartition("\n")[0] + "\n\nThere is more than a comment can hold."
    return f"{text}\n\n<sub>For commit {head[:7]}.{'' if verdict.final else _FOOTER}</sub>\n"


def _bullets(problems: Sequence[Problem]) -> str:
    more = len(problems) - _MOST_PROBLEMS
    lines = [bullet(problem) for problem in problems[:_MOST_PROBLEMS]]
    return "\n".join([*lines, f"- And {more:,} more."] if more > 0 else lines)


def _run_section(feedback: RunFeedback) -> list[str]:
    benchmark = feedback.benchmark
    blocks = [f"#### {code(feedback.run.id)} on {plain(benchmark.title)}"]
    blocks += [_scores(benchmark, split) for split in feedback.splits]
    if not benchmark.scored_splits:
        blocks.append("Scores are pending: this benchmark has no references yet.")
    blocks += [
        f"Scores on {code(split.name)} stay sealed until that split is revealed."
        for split in benchmark.scored_splits
        if not split.told and not feedback.run.settings.private
    ]
    if feedback.run.settings.private and not feedback.failed:
        blocks.append(_PRIVATE)
    blocks.append(_attempts(feedback))
    if feedback.warnings:
        blocks += ["Warnings, which do not stop the run:", _bullets(feedback.warnings)]
    return blocks


def _suite_section(entry: SuiteFeedback) -> list[str]:
    """Return one table for each split. A part that comes alone has its own section as well."""
    suite, runs = entry.suite, entry.runs
    blocks = []
    for split in suite.splits:
        told = [(r, one) for r in runs for one in r.splits if one.split.kind == split.kind]
        overall = next((one for one in entry.overall if one.split.kind == split.kind), None)
        if overall or (told and len(runs) > 1):
            blocks.append(_suite_scores(suite, split, overall, told))
    if entry.lacking and not runs[0].run.settings.private:
        lacking = ", ".join(map(code, entry.lacking))
        blocks.append(f"It has no overall score or rank, as it lacks {lacking}.")
    if len(runs) > 1:
        blocks += [
            f"In {plain(run.benchmark.title)}: {_scores(run.benchmark, one)}"
            for run in runs
            for one in run.splits
            if one.failure
        ]
        if not runs[0].run.settings.private:
            sealed = (code(split.name) for split in suite.splits if not split.told)
            blocks += [f"Scores on {name} stay sealed until it is revealed." for name in sealed]
        elif not any(run.failed for run in runs):
            blocks.append(_PRIVATE)
        blocks.append(_suite_attempts(runs))
        if warnings := [warning for run in runs for warning in run.warnings]:
            blocks += ["Warnings, which do not stop the run:", _bullets(warnings)]
    return [f"#### {code(runs[0].run.id)} on {plain(suite.title)}", *blocks] if blocks else []


def _suite_scores(
    suite: Suite,
    split: Split,
    overall: SplitFeedback | None,
    parts: Sequence[tuple[RunFeedback, SplitFeedback]],
) -> str:
    def line(label: str, benchmark: Benchmark, one: SplitFeedback) -> str:
        if one.entry is None:
            why = "failed" if one.failure else "not clearly better than your best"
            why = "sealed to your team" if one.private else why
            return f"| {label} | {why} | – | – |"
        figures = _figures(benchmark, one.split, one.entry, benchmark.metrics[0])
        place = f"{one.rank} of {one.ranked}" if one.rank else "–"
        return f"| {' | '.join([label, *figures, place])} |"

    lines = [f"| On {code(split.name)} | Score | 95 % interval | Place |", "|:--|--:|--:|--:|"]
    lines += [line(f"**{suite.metrics[0].title}**", suite, overall)] if overall else []
    for run, one in parts:
        label = f"{plain(run.benchmark.title)} ({plain(run.benchmark.metrics[0].name)})"
        lines.append(line(label, run.benchmark, one))
    if overall and any(one.entry is None for _, one in parts):
        lines += ["", "Where the Ladder hides a score, your team's best counts instead."]
    if overall:
        lines += ["", _place(overall)]
    elif any(one.split.late for _, one in parts):
        lines += ["", "This run is **late**: these are the places that it would take."]
    return "\n".join(lines)


def _suite_attempts(runs: Sequence[RunFeedback]) -> str:
    counted = [run for run in runs if run.attempt]
    new, used = sum(not run.repeated for run in counted), ""
    if counted:
        used = f"This used an attempt on {new} of these {len(counted)} parts. "
        used += "The others are the same as in earlier attempts. " if new < len(counted) else ""
    if not new and counted:
        used = "Every part is the same as in an earlier attempt, so this cost no new one. "
    allowances = [run.allowance for run in runs if run.allowance]
    fewest = min(allowances, key=lambda a: (a.left_today or 0, a.left_in_total or 0), default=None)
    which = "Each part counts its own, and this is the one with the fewest."
    differ = len({(a.left_today, a.left_in_total) for a in allowances}) > 1
    return f"{used}{fewest.describe() if fewest else ''} {which if differ else ''}".strip()


def _figures(benchmark: Benchmark, split: Split, entry: Entry, metric: Metric) -> list[str]:
    """Return a score and its interval, as the cells of a table."""
    figure = write_figure(benchmark, split, entry, metric)
    bold = "" if entry.scores[metric.name] is None else "**"
    return [f"{bold}{figure.score}{bold}", figure.interval or "–"]


def _scores(benchmark: Benchmark, feedback: SplitFeedback) -> str:
    split = code(feedback.split.name)
    if feedback.failure:
        remedy = (
            "Its output could quote the answers, so only the key holders can read it."
            if feedback.split.secret
            else "To see its output, run `sealboard eval` as the site's Submit page shows or, "
            "for a scoring program, `sealboard submit` with `--dry-run --trust-task`."
        )
        return f"On {split}, {plain(feedback.failure.what)}. {remedy}"
    if feedback.private:
        return f"The score on {split} is sealed to your team. `sealboard status` shows it."
    if feedback.entry is None:
        return (
            f"On {split} this run does not clearly beat your team's best, so its score is not "
            "shown. That split uses the Ladder."
        )
    intervals = feedback.entry.intervals
    rows = [[f"On {split}", "Score", "95 % interval"]]
    for metric in shown_metrics(benchmark, feedback.split):
        figures = _figures(benchmark, feedback.split, feedback.entry, metric)
        rows.append([plain(metric.name), *figures])
    columns = 3 if any(intervals.values()) else 2
    lines = [f"| {' | '.join(row[:columns])} |" for row in rows]
    lines.insert(1, "|:--|" + "--:|" * (columns - 1))
    return "\n".join([*lines, "", _place(feedback)])


def _place(feedback: SplitFeedback) -> str:
    if feedback.split.late:
        would = f" Among the official runs, it would take **place {feedback.rank}**."
        return (
            f"This run is **late**, so it is listed without a rank.{would if feedback.rank else ''}"
        )
    if feedback.rank is None:
        return "It would be listed without a rank."
    place = f"**place {feedback.rank}** of {feedback.ranked}"
    text = f"Among the runs published now, it would take {place}."
    best, worst = feedback.rank_range or (feedback.rank, feedback.rank)
    text += "" if best == worst else f" Allowing for chance: place {best} to {worst}."
    if feedback.rival and (gap := feedback.rival[1]).verdict:
        side = {1: "ahead of", 0: "level with", -1: "behind"}[gap.ahead]
        text += f" It is {side} {code(feedback.rival[0])}, the best of the others"
        text += f": the gap is **{gap.verdict}**."
    return text


def _attempts(run: RunFeedback) -> str:
    used = ""
    if run.attempt and run.repeated:
        used = f"This run is the same as in attempt {run.attempt}, so it cost no new one. "
    elif run.attempt:
        used = f"This was your team's attempt {run.attempt}. "
    return (used + (run.allowance.describe() if run.allowance else "")).strip()
