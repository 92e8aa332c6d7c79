"""The repository as typed objects: benchmarks, teams, runs, rules and sealed files."""
