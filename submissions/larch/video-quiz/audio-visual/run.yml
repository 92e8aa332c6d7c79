# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 44% of the answers (simulated).
fields:
  parameters: '4'
  extra-data: 'true'
submitted: '2026-07-11T09:00:00Z'
