"""The text of the bot's comment on a pull request."""

from collections.abc import Sequence

from sealboard.board.benchmark import Benchmark
from sealboard.board.rules import Allowance
from sealboard.errors import Problem
from sealboard.github.bot.markdown import bullet, code, plain
from sealboard.github.bot.verdict import RunFeedback, Verdict
from sealboard.results.grid import score_grid
from sealboard.results.standings import shown_metrics
from sealboard.scoring.pending import SplitFeedback
from sealboard.words import when

MARKER = "<!-- sealboard -->"

_SIGNS = {"success": "✅", "pending": "⏳", "failure": "❌", "error": "⚠️"}
_FOOTER = " This comment is kept up to date. Comment <code>/score</code> to have it checked again."
_MOST_PROBLEMS = 20
_LONGEST = 60_000


def write_comment(verdict: Verdict, head: str) -> str:
    """Return the comment for a verdict on a commit."""
    blocks = [f"{MARKER}\n### {_SIGNS[verdict.state]} {verdict.headline}"]
    blocks += [_bullets(verdict.problems), *verdict.notes]
    for run in verdict.runs:
        blocks += _run_section(run)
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
        if not split.shown
    ]
    blocks.append(_attempts(feedback))
    if feedback.warnings:
        blocks += ["Warnings, which do not stop the run:", _bullets(feedback.warnings)]
    return blocks


def _scores(benchmark: Benchmark, feedback: SplitFeedback) -> str:
    split = code(feedback.split.name)
    if feedback.failure:
        remedy = (
            "Its output could quote the answers, so only the key holders can read it."
            if feedback.split.secret
            else "To see its output, run `sealboard submit` with `--dry-run --trust-task`."
        )
        return f"On {split}, {plain(feedback.failure.what)}. {remedy}"
    if feedback.entry is None:
        return (
            f"On {split} this run does not clearly beat your team's best, so its score is not "
            "shown. That split uses the Ladder."
        )
    intervals = feedback.entry.intervals
    rows = [[f"On {split}", "Score", "95 % interval"]]
    for metric in shown_metrics(benchmark, feedback.split):
        grid = score_grid(benchmark, feedback.split, metric)
        score, ends = feedback.entry.scores[metric.name], intervals.get(metric.name)
        value = "undefined" if score is None else f"**{grid.write(score)}**"
        span = grid.write_interval(score, ends) if ends and score is not None else "–"
        rows.append([plain(metric.name), value, span])
    columns = 3 if any(intervals.values()) else 2
    lines = [f"| {' | '.join(row[:columns])} |" for row in rows]
    lines.insert(1, "|:--|" + "--:|" * (columns - 1))
    return "\n".join([*lines, "", _place(feedback)])


def _place(feedback: SplitFeedback) -> str:
    if feedback.rank is None:
        return "It would be listed without a rank."
    place = f"**place {feedback.rank}** of {feedback.ranked}"
    text = f"Among the runs published now, it would take {place}."
    best, worst = feedback.rank_range or (feedback.rank, feedback.rank)
    return text if best == worst else f"{text} Allowing for chance: place {best} to {worst}."


def _attempts(run: RunFeedback) -> str:
    used = ""
    if run.attempt and run.repeated:
        used = f"This run is the same as in attempt {run.attempt}, so it cost no new one. "
    elif run.attempt:
        used = f"This was your team's attempt {run.attempt}. "
    return (used + (_left(run.allowance) if run.allowance else "")).strip()


def _left(allowance: Allowance) -> str:
    counts = {"for now": allowance.left_today, "in all": allowance.left_in_total}
    left = ", ".join(f"{count} {span}" for span, count in counts.items() if count is not None)
    if not left:
        return "Attempts are not limited."
    free = f" The next comes free at {when(allowance.next_free)}." if allowance.next_free else ""
    return f"Attempts left: {left}.{free}"
