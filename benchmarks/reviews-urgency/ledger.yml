# Written by sealboard's commands. Do not edit it by hand.
format: 1
references:
  live:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: 525f3841fbe32c5351a0e02d9220f1ee4f3c93c5f919c9eefc673cbb17c711f5
    sealed: b1f119f3b17dee91bb9c07f940274bace774699a75c64ed134e1809dba210fbe
    items: 800
derived:
- items
