# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 62% of the answers (simulated).
fields:
  parameters: '34'
  extra-data: 'false'
submitted: '2026-07-30T09:00:00Z'
