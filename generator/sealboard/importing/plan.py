"""Which benchmarks the phases and tasks of a competition become."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sealboard.board.ledger import Kind
from sealboard.errors import Report, SealboardError, fault
from sealboard.importing.bundle import SETTINGS_FILE, Bundle, Folder, unwrapped
from sealboard.importing.competition import Competition, Phase, Task


@dataclass
class Plan:
    """One benchmark: a task of a phase, and that of the next phase if runs migrate to it."""

    phase: Phase
    task: Task
    program: Folder
    splits: dict[Kind, tuple[Phase, Task]] = field(default_factory=dict)
    slug: str = ""
    title: str = ""


def plan_benchmarks(
    bundle: Bundle, competition: Competition, slug: str, left_out: Report
) -> list[Plan]:
    """Return the benchmarks, named SLUG, or SLUG-PHASE, SLUG-TASK or SLUG-PHASE-TASK by number."""
    tasks = {task.index: task for task in competition.tasks}
    programs = {
        index: unwrapped(bundle.part(task.scoring_program)) for index, task in tasks.items()
    }
    # A program that is never given references is likely to have the answers in it.
    harmless = [programs[index] for index, task in tasks.items() if task.reference_data]
    groups: list[list[Plan]] = []
    before: list[Plan] = []
    for phase in competition.phases:
        plans = [Plan(phase, tasks[index], programs[index]) for index in phase.tasks]
        plans = [plan for plan in plans if _can_import(plan, harmless, left_out)]
        if phase.migrates and _continues(before, plans):
            for earlier, plan in zip(before, plans, strict=True):
                earlier.splits["final"] = (phase, plan.task)
            left_out.warn(
                "the dates and quotas of a phase that became a final split",
                "One run is scored on both splits, so it must hold the predictions for both. "
                "Publish the final scores with `sealboard reveal`.",
                examples=[phase.name],
            )
            before = []
            continue
        if phase.migrates and plans and phase is not competition.phases[0]:
            left_out.warn(
                "migration to a phase with other programs, or from one whose scores are hidden",
                "It is a benchmark of its own: teams submit to it again.",
                examples=[phase.name],
            )
        hidden = competition.hides_scores or phase.leaderboard_management_mode == "hide_results"
        for plan in plans:
            plan.splits["final" if hidden else "live"] = (phase, plan.task)
        groups += [plans] if plans else []
        before = plans
    if not groups:
        remedy = "Each phase needs a scoring program and references in the bundle."
        error = fault("no phase can be imported", remedy, file=SETTINGS_FILE)
        raise SealboardError(*error.problems, *left_out.warnings)
    _name(groups, slug, competition.title or slug)
    return [plan for plans in groups for plan in plans]


def _can_import(plan: Plan, harmless: Sequence[Folder], left_out: Report) -> bool:
    if not plan.program:
        left_out.warn(
            "a phase's scoring program is not in the bundle",
            "Download it from the server, and give its path as scoring_program.",
            examples=[plan.phase.name],
        )
    elif plan.program not in harmless:
        left_out.warn(
            "a phase has no reference data, so the answers may be in its program",
            "A program is public here: move the answers to a folder, and name that as "
            "reference_data. If there are none, name a folder with any small file.",
            examples=[plan.phase.name],
        )
    return bool(plan.program) and plan.program in harmless


def _continues(before: Sequence[Plan], plans: Sequence[Plan]) -> bool:
    """Return whether a phase can be the final split of the one before."""
    same = [plan.program for plan in before] == [plan.program for plan in plans]
    return bool(plans) and same and all("final" not in plan.splits for plan in before)


def _name(groups: Sequence[Sequence[Plan]], slug: str, title: str) -> None:
    for phase_number, plans in enumerate(groups, 1):
        for task_number, plan in enumerate(plans, 1):
            parts = [(phase_number, plan.phase.name)] if len(groups) > 1 else []
            parts += [(task_number, plan.task.name)] if len(plans) > 1 else []
            plan.slug = "-".join([slug, *(str(number) for number, _ in parts)])
            names = ", ".join(name or str(number) for number, name in parts)
            plan.title = f"{title}: {names}" if names else title
