"""What maintainers do to a board: create and check it, add benchmarks, reveal, change keys."""
