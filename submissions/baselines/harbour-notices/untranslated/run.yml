# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: A simulated system that gets about 0% of words right.
submitted: '2026-04-16T09:00:00Z'
