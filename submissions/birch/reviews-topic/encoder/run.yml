# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 78% of the labels (simulated).
submitted: '2026-07-17T09:00:00Z'
