# yaml-language-server: $schema=../../.github/schemas/suite.json
format: 1
title: "Shop reviews"
summary: "A suite: four parts, and one overall score."

parts:  # and their weights. Each part's benchmark.yml names this suite.
  "reviews-sentiment": 1
  "reviews-topic": 1
  "reviews-irony": 1
  "reviews-urgency": 1
overall: mean  # mean (of the parts' main metrics) or mean-rank
shared-items: false  # true if parts have items in common, which widens the overall intervals
ranked: all  # all, best (each team's) or primary

# These bind pull requests, on every part. A submission uses one attempt on each part that it changes.
rules:
  attempts-per-day: 5
  attempts-total: 50
  # opens: 2030-01-01
  # deadline: 2030-06-30 23:59 AoE
  # required: [description]

# What to ask about each run.
# fields:
#   parameters: {title: Parameters (M), type: number}
