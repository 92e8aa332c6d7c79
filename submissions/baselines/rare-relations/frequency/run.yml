# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: A signal of 0.15 in noise (simulated).
submitted: '2026-04-01T09:00:00Z'
