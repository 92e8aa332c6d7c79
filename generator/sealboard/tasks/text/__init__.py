"""Tasks whose answers are text. `base` has what they share, and each has a module of its own."""
