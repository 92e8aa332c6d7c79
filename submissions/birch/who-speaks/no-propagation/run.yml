# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Finds 52% of the shots (simulated).
submitted: '2026-06-06T09:00:00Z'
