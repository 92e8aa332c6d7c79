# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: A simulated model, whose skill differs from part to part.
submitted: '2026-05-01T09:00:00Z'
