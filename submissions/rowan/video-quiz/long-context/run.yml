# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 67% of the answers (simulated).
fields:
  parameters: '72'
  extra-data: 'true'
submitted: '2026-09-05T09:00:00Z'
