# Written by sealboard's commands. Do not edit it by hand.
format: 1
references:
  open:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: fc979b31c8bdbfb37fc56adc696b26061a36805180c4536468f26ccc0f54684e
    salt: ea653d5c40f2b408b9e6830646c3a2faf860c0e4be4ee17c50ec051df088f181
  live:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: cbdc94db3d5db41e17dc9eab661925ccb33da5b70f5bbd3dc42793c3fd25ecc9
    sealed: c996ab303554a6ad54f244eb22475a94922d01ff042bbab004c3acb251c6b5b8
    items: 1200
  - version: 2
    date: '2026-07-20T09:00:00Z'
    roles:
    - reference
    digest: 48d7a0d5f7e79ccf28158acedba606a5bea7bbb303be5de2cb294b74b6c65c53
    sealed: cebbb6e8a1bfa8e725dd366a95e214f4f36735a91e4c9e533eb41fda2fa785a4
    reason: Nine answers were wrong.
    items: 1200
  final:
  - version: 1
    date: '2026-03-02T09:00:00Z'
    roles:
    - reference
    digest: 08296a0dc576585ccb7955936eac775b610919235da1dc86bcb696bc06680442
    sealed: 0893d8124f65b71a4f64a812526cd5ee2567effb3c45231409950e63aba940c2
