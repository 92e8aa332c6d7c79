# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: A simulated model, whose skill differs from part to part.
submitted: '2026-07-17T09:00:00Z'
