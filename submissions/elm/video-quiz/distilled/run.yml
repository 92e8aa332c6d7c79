# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 52% of the answers (simulated).
fields:
  parameters: '2'
  extra-data: 'true'
submitted: '2026-10-16T09:00:00Z'
