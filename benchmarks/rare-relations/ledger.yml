# Written by sealboard's commands. Do not edit it by hand.
format: 1
references:
  open:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: f0effce8dc26d53dc26f1a74eba3d6217391027fde3499bdc3e40faa404b3cec
    salt: be6e8f98147cb93ebd843854a53991c4e690fe1f1eb726c34545acb6ca699741
  live:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: e2cbb7f5b32da9183a26f356035d46896fc16eb858df208cf1dcca50139a5382
    sealed: 9aa497e5ebc771b3cbe7a9678b829715dba2511da846345d952751d2ab0d693e
    items: 14
derived:
- images
