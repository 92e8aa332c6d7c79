"""The words of the bot's comment."""

from collections.abc import Sequence

from sealboard.board.rules import Allowance
from sealboard.errors import Problem
from sealboard.github.bot.markdown import bullet, code, plain
from sealboard.github.bot.verdict import Result, Verdict
from sealboard.scoring.pending import SplitFeedback
from sealboard.words import when

MARKER = "<!-- sealboard -->"

_SIGNS = {"success": "✅", "pending": "⏳", "failure": "❌", "error": "⚠️"}
_KEPT = " This comment is kept up to date. Comment <code>/score</code> to have it checked again."
_MOST_PROBLEMS = 20
_LONGEST = 60_000


def write_comment(verdict: Verdict, head: str) -> str:
    """Return the comment for a verdict on a commit."""
    blocks = [f"{MARKER}\n### {_SIGNS[verdict.state]} {verdict.headline}"]
    blocks += [_bullets(verdict.problems), *verdict.notes]
    for result in verdict.results:
        blocks += _result(result)
    text = "\n\n".join(filter(None, blocks))
    if len(text) > _LONGEST:  # Cut between lines, so that no code span is left open.
        text = text[:_LONGEST].rpartition("\n")[0] + "\n\nThere is more than a comment can hold."
    return f"{text}\n\n<sub>For commit {head[:7]}.{'' if verdict.final else _KEPT}</sub>\n"


def _bullets(problems: Sequence[Problem]) -> str:
    more = len(problems) - _MOST_PROBLEMS
    lines = [bullet(problem) for problem in problems[:_MOST_PROBLEMS]]
    return "\n".join([*lines, f"- And {more:,} more."] if more > 0 else lines)


def _result(result: Result) -> list[str]:
    blocks = [f"#### {code(result.run.id)} on {plain(result.benchmark.title)}"]
    blocks += [
        _showing(showing, result.benchmark.settings.precision) for showing in result.showings
    ]
    if not result.benchmark.scored_splits:
        blocks.append("Scores are pending: this benchmark has no references yet.")
    blocks += [
        f"Scores on {code(split.name)} stay sealed until that split is revealed."
        for split in result.benchmark.scored_splits
        if not split.shown
    ]
    blocks.append(_attempts(result))
    if result.warnings:
        blocks += ["Warnings, which do not stop the run:", _bullets(result.warnings)]
    return blocks


def _showing(showing: SplitFeedback, precision: int) -> str:
    split = code(showing.split.name)
    if showing.entry is None:
        return (
            f"On {split} this run does not clearly beat your team's best, so its score is not "
            "shown. That split uses the Ladder."
        )
    lines = [f"| On {split} | Score | 95 % interval |", "|:--|--:|--:|"]
    for metric, score in showing.entry.scores.items():
        interval = showing.entry.intervals.get(metric)
        value = "undefined" if score is None else f"**{score:.{precision}f}**"
        span = " to ".join(f"{end:.{precision}f}" for end in interval) if interval else "–"
        lines.append(f"| {plain(metric)} | {value} | {span} |")
    return "\n".join([*lines, "", _place(showing)])


def _place(showing: SplitFeedback) -> str:
    if showing.rank is None:
        return "It would be listed without a rank."
    text = (
        f"Among the runs published now, it would take **place {showing.rank}** of {showing.ranked}."
    )
    best, worst = showing.rank_range or (showing.rank, showing.rank)
    return text if best == worst else f"{text} Allowing for chance: place {best} to {worst}."


def _attempts(result: Result) -> str:
    used = ""
    if result.attempt and result.repeated:
        used = f"This run is the same as in attempt {result.attempt}, so it cost no new one. "
    elif result.attempt:
        used = f"This was your team's attempt {result.attempt}. "
    return (used + (_left(result.allowance) if result.allowance else "")).strip()


def _left(allowance: Allowance) -> str:
    counts = {"for now": allowance.left_today, "in all": allowance.left_in_total}
    left = ", ".join(f"{count} {span}" for span, count in counts.items() if count is not None)
    if not left:
        return "Attempts are not limited."
    free = f" The next comes free at {when(allowance.next_free)}." if allowance.next_free else ""
    return f"Attempts left: {left}.{free}"
