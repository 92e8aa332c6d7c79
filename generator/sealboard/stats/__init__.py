"""Statistics: a run's Result, its intervals, and how Results compare."""
