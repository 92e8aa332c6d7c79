# yaml-language-server: $schema=../../.github/schemas/benchmark.json
format: 1
title: "Irony"
summary: "The irony of a made-up shop review."

# A change to the task, its options or the metrics scores every run again.
task: classification
options:
  classes: "ironic,plain"
  # positive: ""
  # probabilities: false
  # strict: false
  # column: ""
  # id-column: ""
metrics: ["macro-f1", "accuracy"]  # the first one ranks

precision: 4  # the most decimals shown
live-scores:  # Every digit of a live score tells about the answers. `sealboard check` says how much.
  digits: 3  # of the ranking metric; other metrics and the Ladder get one fewer
  breakdowns: false  # true shows scores by category, and tells much more
# intervals: false  # leaves out intervals and rank ranges, if a metric is too slow for them
ranked: all  # all, best (each team's) or primary
runs: sealed  # sealed, sealed-until-retired or plain
baselines: ["baselines"]  # teams or team/run, shown without a rank

splits:
  live:
    name: live
    ladder: false  # true shows a score only when it clearly beats the team's best

suite: 'reviews'  # Its suite.yml has the rules and the fields.
