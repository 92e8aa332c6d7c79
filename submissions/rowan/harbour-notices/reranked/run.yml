# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Gets 90% of the words right (simulated).
submitted: '2026-11-11T09:00:00Z'
