# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 29% of the answers (simulated).
fields:
  parameters: '0.6'
  extra-data: 'false'
submitted: '2026-04-12T09:00:00Z'
