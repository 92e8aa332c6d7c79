"""Runs that were on their way while the board's keys changed."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sealboard.board.run import SEALED_RUN, Run
from sealboard.board.sealing import WRONG_KEY
from sealboard.board.site import KEYS_FILE
from sealboard.board.storage import sha256
from sealboard.errors import Report, SealboardError
from sealboard.github.bot.context import BotContext, PullReview
from sealboard.github.bot.pools import take_to_main
from sealboard.github.bot.state import Arrival
from sealboard.github.rules.change import RunChange
from sealboard.maintenance.rotation import lacks_holders, reseal_run
from sealboard.scoring.guard import InvalidRunError
from sealboard.scoring.scorer import ValidRun

_DELAY = timedelta(days=1)  # Between the commit of a rotation and its push.
_RESEALING = "Seal late runs to every key holder"


def read_and_note(review: PullReview, run: Run) -> ValidRun:
    """Open a run that came in time, and note that it did, in case a rotation outdates it."""
    context, arrivals = review.context, review.notes.arrivals
    if run.settings.private:  # It has no place to keep, and the notes are public.
        arrivals.pop(run.folder, None)
        return context.recorder.read(run)
    arrival = Arrival(time=review.arrived, digest=run.digest, primary=run.settings.primary)
    try:
        valid = context.recorder.read(run)
    except InvalidRunError as error:
        is_outdated = any(problem.code == WRONG_KEY for problem in error.problems)
        # Otherwise a team could hold its place with a file that is sealed to a key of its own.
        is_known = run.folder in arrivals and arrivals[run.folder].digest == run.digest
        if is_outdated and not is_known and _keys_changed_since(context, review.arrived - _DELAY):
            arrivals[run.folder] = arrival
        raise
    known = {"key": _key_id(context), "fingerprints": context.recorder.fingerprints(valid)}
    arrivals[run.folder] = arrival.model_copy(update=known)
    return valid


def keep_time(review: PullReview, changes: Sequence[RunChange], end: datetime) -> bool:
    """Give a late commit the time of an earlier one, if a rotation is all that made it late."""
    context, times = review.context, []
    for run in (change.run for change in changes):
        earlier = review.notes.arrivals.get(run.folder) if run else None
        if not (run and earlier) or earlier.time > end or earlier.key == _key_id(context):
            return False
        fingerprints = context.recorder.fingerprints(context.recorder.read(run))
        same = set(earlier.fingerprints) <= set(fingerprints)
        if not same or earlier.primary != run.settings.primary:
            return False
        times.append(earlier.time)
    review.notes.arrived = max(times)
    return True


def reseal_late_runs(context: BotContext, report: Report) -> None:
    """Seal each run again that reached main after a holder was added, and is not sealed to them."""
    main, notes = context.main, context.recorder.state.sync
    if len(main.board.keyring.holders) == 1 or notes.sealed_for_all == main.commit:
        return
    since = main.git.run("rev-list", "-1", "--first-parent", main.commit, "--", KEYS_FILE)
    noted = notes.sealed_for_all
    if noted and main.git.has(noted) and main.git.fork_point(since, noted) == since:
        since = noted
    changed = (path.split("/") for path in main.git.changed(since, main.commit))
    places = [
        path[1:4] for path in changed if path[0] == "submissions" and path[4:] == [SEALED_RUN]
    ]
    main.worktree.fetch(main.board.root.joinpath("submissions", *place) for place in places)
    folders = []
    for team, slug, name in places:
        with Report().collecting():  # Scoring reports a run that does not open.
            run = main.board.run(slug, team, name)
            if main.board.benchmark(slug).official_run(run):
                continue  # It is known by its sealed file, so it is left to `keys reseal`.
            if lacks_holders(main.board, run, context.key):
                reseal_run(main.board, run, context.key)
                folders.append(run.folder)
    if folders:
        try:
            commit = main.commit_aside(folders, _RESEALING)
        finally:
            for folder in folders:
                main.discard(folder)
        context.recorder.push(_RESEALING)  # The receipts come first.
        try:
            if not take_to_main(context, commit, _RESEALING, "keys/reseal"):
                return  # The next Sync tries again.
        except SealboardError as error:
            report.warnings += error.problems
            return
    notes.sealed_for_all = main.commit


def _key_id(context: BotContext) -> str:
    return sha256(*sorted(context.key.public))[:16]


def _keys_changed_since(context: BotContext, time: datetime) -> bool:
    main = context.main
    seconds = main.git.run(
        "log", "-1", "--first-parent", "--format=%ct", main.commit, "--", KEYS_FILE
    )
    return int(seconds) >= time.timestamp()
