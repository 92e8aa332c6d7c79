# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 50% of the answers (simulated).
fields:
  parameters: '13'
  extra-data: 'true'
submitted: '2026-05-04T09:00:00Z'
