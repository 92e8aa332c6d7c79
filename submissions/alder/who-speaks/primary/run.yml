# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Finds 72% of the shots (simulated).
primary: true
submitted: '2026-05-11T09:00:00Z'
