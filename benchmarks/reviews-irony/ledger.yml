# Written by sealboard's commands. Do not edit it by hand.
format: 1
references:
  live:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: c86ca5be30d25e3bfc50e3b89246c229403fc8b68b06d163bca002f3fae93648
    sealed: c1548bb3c165c6fe6c1f90bbc25a0f4e579345994c1636d11ace3713459e2ad9
    items: 600
derived:
- items
