# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 33% of the answers (simulated).
fields:
  parameters: '3'
  extra-data: 'false'
submitted: '2026-03-14T09:00:00Z'
