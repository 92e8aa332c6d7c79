"""The task `program`: an organiser's own scoring program, unchanged, in a sandbox."""

from sealboard.tasks.program.task import Program

__all__ = ["Program"]
