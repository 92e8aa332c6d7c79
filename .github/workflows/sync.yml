# Written by sealboard. `sealboard upgrade` rewrites this file, and shows the difference first.
#
# The bot. Whatever wakes it, it looks at main, the open pull requests and the clock, and does what
# is outstanding. It holds the key, so it uses no cache and checks out only the default branch.
name: Sync

# workflow_run is only an alarm clock here: nothing is read from its event or its artifacts.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Check, Schedule]
    types: [completed]
  push:
    branches-ignore: [results]
  issue_comment:
    types: [created]
  workflow_dispatch:

permissions: {}

jobs:
  sync:
    name: Sync
    if: >-
      github.ref == format('refs/heads/{0}', github.event.repository.default_branch) &&
      (github.event_name != 'issue_comment' || (github.event.issue.pull_request &&
      (contains(github.event.comment.body, '/score') || contains(github.event.comment.body, '/admit'))))
    runs-on: ubuntu-latest
    environment:
      name: sealboard
      deployment: false # It guards the key. Nothing is deployed, so no record is filed.
    concurrency: sealboard-sync
    permissions:
      actions: read # When Check started, which proves that a deadline was met.
      contents: write # Merge, and push the results.
      pull-requests: write # Comment.
      statuses: write # Set the commit status.
    outputs:
      changed: ${{ steps.sync.outputs.changed }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }}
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
      - name: Prepare the scoring programs, before any step has the key
        if: hashFiles('benchmarks/*/program/**') != ''
        continue-on-error: true # Other benchmarks can still be scored.
        run: |
          if ! command -v bwrap; then
            sudo apt-get update -qq
            sudo apt-get install -qq --yes bubblewrap
          fi
          # From Ubuntu 24.04 on, AppArmor denies bubblewrap the namespaces that it needs.
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          fi
          sealboard ci programs
      - name: Answer pull requests, score main and push the results
        id: sync
        env:
          GH_TOKEN: ${{ github.token }}
          SEALBOARD_KEY: ${{ secrets.SEALBOARD_KEY }}
        run: |
          # Until the secret is set, this board runs on its published demo key.
          export SEALBOARD_KEY="${SEALBOARD_KEY:-$(cat DEMO-KEY.txt)}"
          sealboard sync --jobs 0

  # The bot's merges and pushes start no workflow, so Publish is called from here. It also follows
  # a Sync that failed on one bad run, as the other runs are scored.
  publish:
    name: Publish
    needs: sync
    if: >-
      !cancelled() && (needs.sync.outputs.changed == 'true' ||
      (needs.sync.outputs.changed == 'false' && github.event_name == 'workflow_dispatch'))
    permissions:
      contents: read
      id-token: write # Prove to Pages where the site comes from.
      pages: write # Deploy it.
    # actionlint and act do not know the newer `$/` form, which means the same here.
    uses: ./.github/workflows/publish.yml # zizmor: ignore[self-repository]
