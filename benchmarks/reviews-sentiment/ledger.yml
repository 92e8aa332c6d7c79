# Written by sealboard's commands. Do not edit it by hand.
format: 1
references:
  live:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: 26de2fdc753da39a1a067194b0d78de14e3bf2259701acd1301bc61f9624dd76
    sealed: 1822d6be3f056eeb23e23dd5ae89d5a1c185aec8a71f06f58086798dd4badc85
    items: 1500
derived:
- items
