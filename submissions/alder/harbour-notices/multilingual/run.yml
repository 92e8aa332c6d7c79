# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: A simulated system that gets about 80% of words right.
submitted: '2026-08-20T09:00:00Z'
