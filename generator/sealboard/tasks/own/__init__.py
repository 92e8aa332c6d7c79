"""Tasks of one's own: making one from a function, and loading one safely."""
