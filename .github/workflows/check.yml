# Written by sealboard. `sealboard upgrade` rewrites this file, and shows the difference first.
#
# Quick feedback on a pull request, with no secret. Nothing trusts what it says. When it ends, Sync
# wakes, and the time at which it started proves that a deadline was met: so it has no path filter.
name: Check

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions: {}

concurrency:
  group: sealboard-check-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  check:
    name: Check
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      # Only the default branch is checked out, installed or run. The pull request is read as data.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          filter: blob:none
          # Runs are left out. sealboard downloads those that it needs.
          sparse-checkout-cone-mode: false
          sparse-checkout: |
            /*
            !/submissions/*/*/*/*
            /submissions/*/*/*/run.yml
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version-file: .github/sealboard/python-version
      - name: Install sealboard
        env:
          PIN: "."
        run: |
          packages=("$PIN")
          if grep -qs '^task:.*translation' benchmarks/*/benchmark.yml; then packages+=(sacrebleu); fi
          python -m pip install --quiet --no-cache-dir uv==0.13.15
          python -m uv pip install --quiet --no-cache --python "$(command -v python)" "${packages[@]}" \
            --requirements .github/sealboard/requirements.txt \
            --constraints .github/sealboard/constraints.txt \
            --build-constraints .github/sealboard/constraints.txt
      - name: Validate the submission
        env:
          GH_TOKEN: ${{ github.token }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
        run: sealboard ci check "$COMMIT"
