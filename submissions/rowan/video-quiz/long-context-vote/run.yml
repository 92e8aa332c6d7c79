# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 76% of the answers (simulated).
fields:
  parameters: '72'
  extra-data: 'true'
submitted: '2026-11-27T09:00:00Z'
