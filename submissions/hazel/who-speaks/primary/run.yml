# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Finds 64% of the shots (simulated).
primary: true
submitted: '2026-06-26T09:00:00Z'
