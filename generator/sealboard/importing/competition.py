"""`competition.yaml`. The models follow Codabench's version 2, and CodaLab's is converted to it."""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import yaml
from dateutil import parser
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from sealboard.errors import Problem, SealboardError, fault
from sealboard.importing.bundle import SETTINGS_FILE


class _Loader(yaml.SafeLoader):
    """Follows aliases and merges, and leaves it to the models to convert text."""

    yaml_implicit_resolvers: ClassVar[Any] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in found if tag.endswith((":null", ":merge"))]
        for first, found in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def _moment(given: object) -> object:
    """Read a time as Codabench does: the month comes before the day, and a date means its start."""
    if not isinstance(given, str):
        return given
    try:
        moment = parser.parse(given, default=datetime(2000, 1, 1, tzinfo=UTC))
        return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError("Write a time such as 2027-01-31 23:59") from None


def _listed(given: object) -> object:
    return given.split(",") if isinstance(given, str) else given


def _named(*names: str, default: Any) -> Any:
    """Return a field that has another name in each version."""
    return Field(default, validation_alias=AliasChoices(*names))


_Moment = Annotated[datetime | None, BeforeValidator(_moment)]
_Sorting = Annotated[Literal["asc", "desc"], BeforeValidator(lambda given: str(given).lower())]


class _Section(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value not in (None, "", "null")}
        return data


class Page(_Section):
    """A page in HTML or Markdown."""

    title: str = ""
    file: str


class Task(_Section):
    """A scoring program with its data. Each is a path in the bundle, or a key on the server."""

    index: int = 0
    name: str = ""
    scoring_program: str = ""
    reference_data: str = ""
    ingestion_program: str = ""
    input_data: str = ""


class Solution(_Section):
    """An example submission."""

    path: str = ""
    tasks: list[int] = []


class Phase(_Section):
    """A period in which submissions are scored on some tasks. A quota of 0 is no limit."""

    index: int = _named("index", "phasenumber", default=0)
    name: str = _named("name", "label", default="")
    description: str = ""
    start: _Moment = _named("start", "start_date", default=None)
    end: _Moment = None
    tasks: list[int] = []
    max_submissions: int = Field(default=100, ge=0)
    max_submissions_per_day: int = Field(default=5, ge=0)
    execution_time_limit: int = Field(default=0, ge=0)
    migrates: bool = _named("auto_migrate_to_this_phase", "auto_migration", default=False)
    leaderboard_management_mode: str = ""
    starting_kit: str = ""
    public_data: str = ""


class Column(_Section):
    """A score on a leaderboard."""

    key: str = ""
    title: str = _named("title", "label", default="")
    index: int = _named("index", "rank", default=0)
    sorting: _Sorting = _named("sorting", "sort", default="desc")
    precision: int | None = _named("precision", "numeric_format", default=None)
    computation: Any = _named("computation", "computed", default=None)
    computation_indexes: Annotated[list[int], BeforeValidator(_listed)] = []
    computed_from: list[str] = []
    """The keys of the columns with those indexes."""
    hidden: bool = False


class Leaderboard(_Section):
    """Columns, of which the one with the primary index ranks."""

    index: int = 0
    columns: list[Column] = []
    primary_index: int = 0
    submission_rule: str = ""
    hidden: bool = False


class Question(_Section):
    """An entry of the fact sheet, which participants fill in for each submission."""

    title: str = ""
    type: str = "text"
    selection: list[str] | str = []
    is_required: bool = False


class Competition(_Section):
    """What a bundle says of its competition."""

    version: Literal["1", "1.5", "1.8", "2", "2.0"] = "1"
    title: str = ""
    description: str = ""
    image: str = ""
    terms: str = ""
    docker_image: str = _named("docker_image", "competition_docker_image", default="")
    registration_auto_approve: bool = False
    enable_detailed_results: bool = False
    make_programs_available: bool = False
    make_input_data_available: bool = False
    contact_email: str = ""
    reward: str = ""
    fact_sheet: dict[str, Question] = {}
    pages: list[Page] = []
    tasks: list[Task] = []
    solutions: list[Solution] = []
    phases: list[Phase] = Field(min_length=1)
    leaderboards: list[Leaderboard] = []

    @property
    def columns(self) -> list[Column]:
        """Return the columns of all leaderboards, the ranking one first.

        Those of a hidden leaderboard count as hidden, if another leaderboard is shown.
        """
        found: dict[str, Column] = {}
        for board in sorted(self.leaderboards, key=lambda board: (board.hidden, board.index)):
            for column in sorted(
                board.columns,
                key=lambda column: (column.index != board.primary_index, column.index),
            ):
                hidden = column.hidden or (board.hidden and not self.hides_scores)
                keys = [c.key for c in board.columns if c.index in column.computation_indexes]
                changes = {"hidden": hidden, "computed_from": keys}
                found.setdefault(column.key, column.model_copy(update=changes))
        return list(found.values())

    @property
    def hides_scores(self) -> bool:
        """Return whether participants can see no leaderboard."""
        return bool(self.leaderboards) and all(board.hidden for board in self.leaderboards)


class _OldPhase(Phase, Task):
    parent_phasenumber: int | None = None


class _OldGroup(_Section):
    rank: int = 0


class _OldColumn(Column):
    leaderboard: _OldGroup = _OldGroup()
    selection_default: bool = False


class _OldLeaderboard(_Section):
    columns: dict[str, _OldColumn] = {}


class _OldCompetition(_Section):
    html: dict[str, str | None] = {}
    end_date: _Moment = None
    has_registration: bool = True
    phases: dict[str, _OldPhase] = Field(min_length=1)
    leaderboard: _OldLeaderboard = _OldLeaderboard()


_Model = TypeVar("_Model", bound=_Section)


def read_competition(data: bytes) -> Competition:
    """Return a `competition.yaml` of either version, with its phases in order."""
    try:
        given = yaml.load(data, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        remedy = "Check the indentation and the quotes, and save it as UTF-8."
        line = mark.line + 1 if mark else None
        raise fault("this is not valid YAML", remedy, file=SETTINGS_FILE, line=line) from None
    if not isinstance(given, dict):
        raise fault("this has no settings", "Write lines of 'key: value'.", file=SETTINGS_FILE)
    if isinstance(given.get("phases"), dict):
        given = {**given, **_converted(_validated(_OldCompetition, given))}
    competition = _validated(Competition, given)
    competition.phases.sort(key=lambda phase: phase.index)
    known = [task.index for task in competition.tasks]
    wanted = {index for phase in competition.phases for index in phase.tasks}
    if wrong := [str(index) for index in sorted(wanted) if known.count(index) != 1]:
        what = "a phase names an index that no task has, or that two have"
        raise fault(what, "Give each task its own index.", file=SETTINGS_FILE, examples=wrong)
    return competition


def _validated(model: type[_Model], given: object) -> _Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = (
            Problem(
                "a key is missing or has a value that cannot be used",
                detail["msg"].removeprefix("Value error, ").partition(" or instance of")[0] + ".",
                SETTINGS_FILE,
                examples=(".".join(map(str, detail["loc"])),),
            )
            for detail in error.errors()[:10]
        )
        raise SealboardError(*problems) from None


def _converted(old: _OldCompetition) -> dict[str, object]:
    """Return the keys of version 2 for what CodaLab's version says in another way."""
    ordered = sorted(old.phases.values(), key=lambda phase: phase.index)
    tasks = [phase.model_copy(update={"index": index}) for index, phase in enumerate(ordered)]
    phases = []
    for task, phase in zip(tasks, ordered, strict=True):
        if phase.parent_phasenumber is not None:
            continue
        # The children of a parallel phase are its tasks.
        children = [child.index for child in tasks if child.parent_phasenumber == phase.index]
        starts = [p.start for p in ordered if p.start and p.parent_phasenumber is None]
        later = [start for start in starts if phase.start and start > phase.start]
        changes = {"tasks": children or [task.index], "end": min(later, default=old.end_date)}
        phases.append(phase.model_copy(update=changes))
    columns = sorted(
        old.leaderboard.columns.items(),
        key=lambda named: (
            not named[1].selection_default,
            named[1].leaderboard.rank,
            named[1].index,
        ),
    )
    numbered: list[Column] = [
        column.model_copy(update={"key": key, "index": index})
        for index, (key, column) in enumerate(columns)
    ]
    pages = {title: file for title, file in old.html.items() if file}
    terms = pages.pop("terms", "")
    # CodaLab shows these first, in this order, wherever the file has them.
    titles = dict.fromkeys(
        [*filter(pages.__contains__, ("overview", "evaluation", "data")), *pages]
    )
    return {
        "version": "1",
        "terms": terms,
        "registration_auto_approve": not old.has_registration,
        "pages": [Page(title=title, file=pages[title]) for title in titles],
        "tasks": tasks,
        "phases": phases,
        "leaderboards": [Leaderboard(columns=numbered)],
    }
