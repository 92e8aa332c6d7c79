# yaml-language-server: $schema=../../.github/schemas/reported.json
# Edit this freely. `sealboard report` keeps your edits when it reads a table again.
format: 1
results:
- id: 1
  name: Invented paper A
  date: 2025-03
  source: https://example.org/invented/a
  split: live
  scores: {accuracy: 0.33}
- id: 2
  name: Invented paper C
  date: '2025-11-24'
  source: https://example.org/invented/c
  split: live
  scores: {accuracy: 0.61}
- id: 3
  name: Invented paper B
  date: '2025-07-14'
  source: https://example.org/invented/b
  split: live
  scores: {accuracy: 0.47}
