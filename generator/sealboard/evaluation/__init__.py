"""Scoring runs against references that one holds, with no board."""
