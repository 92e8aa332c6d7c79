# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 68% of the answers (simulated).
fields:
  parameters: '32'
  extra-data: 'true'
submitted: '2026-11-03T09:00:00Z'
