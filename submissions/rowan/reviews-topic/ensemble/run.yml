# yaml-language-server: $schema=../../../../.github/schemas/run.json
# Shown on the site. Editing this file costs no attempt.
format: 1
description: Knows 86% of the labels (simulated).
submitted: '2026-11-23T09:00:00Z'
