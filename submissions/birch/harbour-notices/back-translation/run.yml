# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Gets 83% of the words right (simulated).
submitted: '2026-10-03T09:00:00Z'
