# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 17% of the answers (simulated).
fields:
  parameters: '0.4'
  extra-data: 'false'
submitted: '2026-03-02T09:00:00Z'
