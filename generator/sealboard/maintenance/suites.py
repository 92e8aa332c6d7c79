"""Making a suite of benchmarks, and checking one."""

import re
from collections.abc import Mapping, Sequence

from sealboard.board.benchmark import Benchmark
from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.ledger import Ledger
from sealboard.board.names import check_name
from sealboard.board.renames import check_not_given_up
from sealboard.board.repository import Board
from sealboard.board.rules import LateRules, Rules, RunField
from sealboard.board.settings import make_settings, parse_settings
from sealboard.board.suite import SHARED, Suite, SuiteSettings
from sealboard.errors import Report, fault
from sealboard.maintenance.changes import change_files
from sealboard.maintenance.scaffold import fill_template
from sealboard.reading.source import Source
from sealboard.reading.text import decode

# One of those keys with its indented lines, or the example of it that `benchmark add` wrote, and
# the comment that opens its paragraph.
_SHARED_SECTION = re.compile(
    rf"^(?:(?<=\n\n)(?:#.*\n)+?)?(?:(?:{'|'.join(SHARED)}):.*\n(?:\n*[ \t].*\n)*"
    r"|# fields:\n(?:#   .*\n)*)\n?",
    re.MULTILINE,
)

# The rules that are stricter the greater their value is. The others are stricter the smaller.
_STRICTER_IF_GREATER = ("opens", "contact", "private_scores", "anonymous")


def add_suite(
    board: Board, slug: str, weights: Mapping[str, str], report: Report, **settings: object
) -> Suite:
    """Make a suite of existing benchmarks. Their rules and fields move to it.

    Where the parts' rules differ the strictest is taken, and `report` warns of it. If this is
    interrupted, running it again finishes it.
    """
    folder = f"benchmarks/{check_name(slug, 'suite')}"
    if slug in board.slugs:
        raise fault("a benchmark has this name", "Give the suite another.", file=folder)
    check_not_given_up(board.benchmarks_and_suites(), "benchmark", slug)
    existing = board.suite_settings(slug) if slug in board.suite_slugs else None
    parts = [board.benchmark(name) for name in weights]
    for part in parts:
        if part.settings.suite not in (None, slug):
            what = f"{part.slug} is a part of the suite '{part.settings.suite}' already"
            raise fault(what, "A benchmark can be in one suite only.", file=part.settings_file)
    joining = [part for part in parts if not part.settings.suite]
    if existing and not (joining and existing.parts.keys() == weights.keys()):
        remedy = (
            "Edit this file to change it. To add a part, list it there, then repeat this command "
            "with all the parts."
        )
        raise fault("the suite exists already", remedy, file=f"{folder}/suite.yml")
    declared = existing or make_settings(
        SuiteSettings,
        parts=weights,
        rules=_strictest([part.settings.rules for part in parts], report),
        fields=_all_fields(parts),
        **{"ranked": _agreed({part.settings.ranked for part in parts}), **settings},
    )
    suite = Suite.of(board.root, slug, declared, Ledger(), parts)
    check_suite(suite, report)
    report.check()
    files = {
        f"{folder}/ledger.yml": Ledger().dump(),
        suite.settings_file: fill_template("suite.yml.j2", slug=slug, settings=declared),
    }
    changed = {part.settings_file: _as_part(part, slug) for part in joining}
    change_files(board.root, changed if existing else files | changed, durable=True)
    return Board(board.root, trusted=board.trusted).suite(slug)


def check_suite(suite: Suite, report: Report) -> None:
    """Report parts that do not fit together."""
    with report.collecting():
        _ = suite.metrics
    for event, command in (("revealed", "reveal"), ("retired", "retire")):
        done = [slug for slug, part in suite.parts.items() if getattr(part.ledger, event)]
        if 0 < len(done) < len(suite.parts):
            report.error(
                f"some parts are {event}, and others are not",
                f"A suite's parts are {event} together: `sealboard {command}` the others, or the "
                "suite if it exists.",
                file=suite.settings_file,
                examples=done,
            )
    for split in suite.splits:
        if lacking := suite.lacking(split.kind):
            report.warn(
                f"some parts have no {split.kind} split, so that split has no overall score",
                f"Add one with `sealboard benchmark update PART --ref {split.kind}:ROLE=FILE`.",
                file=suite.settings_file,
                examples=lacking,
            )


def _agreed(values: set[str]) -> str | None:
    return values.pop() if len(values) == 1 else None


def _strictest(each: Sequence[Rules], report: Report) -> dict[str, object]:
    rules: dict[str, object] = {}
    for name, field in Rules.model_fields.items():
        values = [getattr(one, name) for one in each]
        if name == "required":
            rules[name] = list(dict.fromkeys(detail for value in values for detail in value))
        elif name == "terms":
            rules[name] = "\n\n".join(dict.fromkeys(filter(None, values)))
        elif name == "late_runs":
            limits = LateRules.model_fields if all(values) else ()
            rules[name] = {key: min(getattr(one, key) for one in values) for key in limits} or None
        else:
            given = [value for value in values if value is not None]
            rules[name] = (max if name in _STRICTER_IF_GREATER else min)(given, default=None)
        if any(value != values[0] for value in values):
            what = f"the parts differ in rules.{field.alias}, and the suite takes the strictest"
            report.warn(what, "Change it in suite.yml if you meant another.")
    return rules


def _all_fields(parts: Sequence[Benchmark]) -> dict[str, RunField]:
    fields: dict[str, RunField] = {}
    for part in parts:
        for name, field in part.settings.fields.items():
            if fields.setdefault(name, field) != field:
                what = f"the field '{name}' is not the same as in an earlier part"
                raise fault(what, "Make them agree, or rename one.", file=part.settings_file)
    return fields


def _as_part(part: Benchmark, slug: str) -> bytes:
    """Return a benchmark's settings file with its suite in place of its rules and fields."""
    text = decode(Source(part.settings_file, (part.root / part.settings_file).read_bytes()))
    kept = _SHARED_SECTION.sub("", text.replace("\r\n", "\n").rstrip() + "\n").rstrip()
    data = f"{kept}\n\nsuite: '{slug}'  # Its suite.yml has the rules and the fields.\n".encode()
    written = Report()
    with written.collecting():
        parse_settings(BenchmarkSettings, part.settings_file, data)
    if written.errors:
        remedy = "Write each of its keys at the start of a line, with no quotes or braces."
        raise fault("this file cannot be edited as it is laid out", remedy, file=part.settings_file)
    return data
