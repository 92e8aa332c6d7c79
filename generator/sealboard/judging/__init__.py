"""Collaborative judging: making a benchmark's references from its pooled runs.

`pool.update_pool` runs one round. It reads the runs and judgments (`snapshot`, `intake`), works out
which items are settled (`status`, `consensus`), gives the others to judges (`assignment`,
`packets`), and turns the settled ones into references (`references`). `schemes` holds what differs
between tasks, and `client` is what a judge runs on their own machine.
"""
