# Written by sealboard's commands. Do not edit it by hand.
format: 1
references:
  live:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    - subset
    digest: 08366035964f5bdee5d413926ecbcb8bcebdf5461beb5c7d423c0a1577279e68
    sealed: ca2a728f953073bb831720991019035f9a126dbc8b9430078f3b12362aadacad
    items: 144
  final:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    - subset
    digest: d6da9a71249d9ff1ee3c4235cc53afe63479d494193682dca7557004e0bda2d7
    sealed: de9481b13755b70a2fac7fc56ef288d8b79f7c885b7779e26044211f3f4ca0c2
revealed: '2026-07-06T09:00:00Z'
