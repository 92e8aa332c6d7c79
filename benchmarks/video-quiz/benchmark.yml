# yaml-language-server: $schema=../../.github/schemas/benchmark.json
format: 1
title: "Video quiz"
summary: "Five-option questions about long videos, scored as EgoSchema is."

# A change to the task, its options or the metrics scores every run again.
task: multiple-choice
options:
  # index-base: 0
  # field: ""
  # option-count: 0
metrics: ["accuracy"]  # the first one ranks

precision: 4  # the most decimals shown
percent: true  # whether to write 0.815 as 81.5
live-scores:  # Every digit of a live score tells about the answers. `sealboard check` says how much.
  digits: 3  # of the ranking metric; other metrics and the Ladder get one fewer
  breakdowns: false  # true shows scores by category, and tells much more
ranked: all  # all, best (each team's) or primary
runs: sealed  # sealed, sealed-until-retired or plain
baselines: ["baselines"]  # teams or team/run, shown without a rank

splits:
  open:
    name: open
  live:
    name: live
    ladder: false  # true shows a score only when it clearly beats the team's best
  final:
    name: final

# These bind pull requests. What a maintainer puts on main is always scored.
rules:
  # opens: 2030-01-01
  deadline: "2030-06-30T23:59:59Z"
  attempts-per-day: 3
  attempts-total: 20
  # contrastive-runs: 4  # kept beside one primary run
  required: ["description"]
  auto-merge: true

# What to ask about each run. The site can filter by these.
fields:
  parameters: {"title": "Parameters (B)", "type": "number"}
  extra-data: {"title": "Extra data", "type": "flag"}
