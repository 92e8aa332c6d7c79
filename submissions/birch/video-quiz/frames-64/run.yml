# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 46% of the answers (simulated).
fields:
  parameters: '8'
  extra-data: 'false'
submitted: '2026-05-21T09:00:00Z'
