"""`sync`: answering pull requests, scoring main and pushing the results.

`sync` drives one Sync, and `queue` takes the pull requests in turn. For each, `review` validates
the change and `attempts` scores its runs. That gives a `verdict`, which `comment` puts into words
and `conversation` posts. `context` holds what they all work with, and `state` the bot's notes.
"""
