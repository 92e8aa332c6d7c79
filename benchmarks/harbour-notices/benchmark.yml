# yaml-language-server: $schema=../../.github/schemas/benchmark.json
format: 1
title: "Harbour notices"
summary: "German to English against two references, scored by sacrebleu as WMT is."

# A change to the task, its options or the metrics scores every run again.
task: translation
options:
  # tokenize: "13a"
metrics: ["bleu", "chrf"]  # the first one ranks

precision: 2  # the most decimals shown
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

# These bind pull requests. What a maintainer puts on main is always scored.
rules:
  # opens: 2030-01-01
  # deadline: 2030-06-30 23:59 AoE
  attempts-per-day: 5
  attempts-total: 50
  # contrastive-runs: 4  # kept beside one primary run
  # required: [description]
  auto-merge: true

# What to ask about each run. The site can filter by these.
# fields:
#   parameters: {title: Parameters (M), type: number}
#   extra-data: {title: Extra data, type: flag}
