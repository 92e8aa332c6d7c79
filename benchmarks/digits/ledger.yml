# Written by sealboard's commands. Do not edit it by hand.
format: 1
references:
  live:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: 96a7170bfd1c7c3f8d74d726c7d760a939eeb72bec473a5f9cc72052310960b1
    sealed: a1bf12a820f2a32f35a69f79fb58f0f921a9a166199a4715fb22ef7c0365d0f8
    items: 900
derived:
- items
