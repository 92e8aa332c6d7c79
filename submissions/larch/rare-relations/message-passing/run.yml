# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: A signal of 0.55 in noise (simulated).
submitted: '2026-06-28T09:00:00Z'
