# yaml-language-server: $schema=../.github/schemas/board.json
format: 1
title: "Example leaderboards"
description: "Benchmarks that show what a board can do. The teams are made up, and so are all the data but the digits."

# The repository on GitHub. The site's links and the commands that it shows come from this.
# repository: OWNER/NAME
# url: https://example.org/leaderboard   # only if the site is not at the usual Pages address

# logo: logo.svg                         # a file in this folder
# colour: "#0b6e69"

# What the workflows and participants install. `sealboard upgrade` refreshes it.
install: "."
