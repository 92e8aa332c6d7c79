# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Finds 55% of the shots (simulated).
submitted: '2026-03-22T09:00:00Z'
