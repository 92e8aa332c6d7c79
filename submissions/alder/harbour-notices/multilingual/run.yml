# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Gets 80% of the words right (simulated).
submitted: '2026-08-20T09:00:00Z'
