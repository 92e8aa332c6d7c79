# Written by sealboard's commands. Do not edit it by hand.
format: 1
references:
  live:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    - reference-2
    digest: 52e3295967ba044f3f688b6ac68e1e11f063b1d15a4b401b681c1f4f03809816
    sealed: 63403124fa7805c6599c98bf1fc6c8d1012b12b0fdb87ece7c3610eb8fca890f
    items: 36
