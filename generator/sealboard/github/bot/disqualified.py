"""Recognising a disqualified run that is sent again, under any name and by any team."""

from contextlib import suppress

from sealboard.board.benchmark import Benchmark
from sealboard.board.renames import present_id
from sealboard.errors import SealboardError
from sealboard.github.bot.context import BotContext
from sealboard.results.attempts import History
from sealboard.scoring.scorer import ValidRun, read_run


def disqualified_twin(context: BotContext, benchmark: Benchmark, valid: ValidRun) -> str | None:
    """Return the disqualified run that has the same content, or had it before it was withdrawn."""
    ledger, history = benchmark.ledger, History(benchmark)
    for id in ledger.disqualified:
        team, _, name = id.partition("/")
        known = {
            mark for mark, run in ledger.fingerprints.items() if present_id(benchmark, run) == id
        }
        known |= {attempt.fingerprint for attempt in history.attempts(team) if attempt.run == name}
        if known.intersection(context.recorder.fingerprints(valid, team)):
            return id
        with suppress(SealboardError):  # It may be withdrawn, or no longer valid.
            run = context.main.board.run(benchmark.slug, team, name)
            if read_run(benchmark, run, context.key).content_digest == valid.content_digest:
                return id
    return None
