"""Turning a competition bundle of Codabench or CodaLab into benchmarks."""
