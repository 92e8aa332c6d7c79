# Written by sealboard's commands. Do not edit it by hand.
format: 1
references:
  live:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: 59a72b9de9a3808f35c983f8ab8cee86a9c64984734178765cf530ff967a0129
    sealed: cae663446f6612a1ff3a38ca4d2e20ba9904ea54929f8215437b015bcb7be39b
    items: 1200
derived:
- items
