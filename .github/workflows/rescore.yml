# Written by sealboard. `sealboard upgrade` rewrites this file, and shows the difference first.
#
# Scores every run again on several machines, for when that would take Sync too long. The artifacts
# hold only files that go on the public branch `results`: sealed, unless run and answers are public.
name: Rescore

on:
  workflow_dispatch:
    inputs:
      shards:
        description: How many machines
        type: choice
        options: ["2", "4", "8", "16", "32"]
        default: "8"
      benchmark:
        description: Only this benchmark (by default, all)
        type: string

permissions: {}

# It stops a Sync that has begun the same work, which loses nothing. Later ones wait for it.
concurrency:
  group: sealboard-sync
  cancel-in-progress: true

jobs:
  plan:
    name: Plan
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.list.outputs.shards }}
    steps:
      - name: Number the shards
        id: list
        env:
          SHARDS: ${{ inputs.shards }}
        run: echo "shards=[$(seq -s, "$SHARDS")]" >> "$GITHUB_OUTPUT"

  score:
    name: Score
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    runs-on: ubuntu-latest
    environment:
      name: sealboard
      deployment: false # It guards the key. Nothing is deployed, so no record is filed.
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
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
      - name: Score this shard
        env:
          SHARD: ${{ matrix.shard }}/${{ inputs.shards }}
          BENCHMARK: ${{ inputs.benchmark }}
          SEALBOARD_KEY: ${{ secrets.SEALBOARD_KEY }}
        run: |
          # Until the secret is set, this board runs on its published demo key.
          export SEALBOARD_KEY="${SEALBOARD_KEY:-$(cat DEMO-KEY.txt)}"
          sealboard score --trust-task --jobs 0 --shard "$SHARD" -- ${BENCHMARK:+"$BENCHMARK"}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: results/*/scores
          if-no-files-found: ignore
          overwrite: true
          retention-days: 1

  # A shard that met a bad run has failed, but has scored its other runs.
  gather:
    name: Gather
    needs: score
    if: ${{ !cancelled() && needs.score.result != 'skipped' }}
    runs-on: ubuntu-latest
    environment:
      name: sealboard
      deployment: false # It guards the key. Nothing is deployed, so no record is filed.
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
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - name: Push what the shards made
        env:
          GH_TOKEN: ${{ github.token }}
        run: sealboard ci gather "$RUNNER_TEMP/shards"
      - name: Make the standings
        id: sync
        env:
          GH_TOKEN: ${{ github.token }}
          SEALBOARD_KEY: ${{ secrets.SEALBOARD_KEY }}
        run: |
          # Until the secret is set, this board runs on its published demo key.
          export SEALBOARD_KEY="${SEALBOARD_KEY:-$(cat DEMO-KEY.txt)}"
          sealboard sync --jobs 0

  publish:
    name: Publish
    needs: gather
    if: ${{ !cancelled() && needs.gather.outputs.changed == 'true' }}
    permissions:
      contents: read
      id-token: write # Prove to Pages where the site comes from.
      pages: write # Deploy it.
    # actionlint and act do not know the newer `$/` form, which means the same here.
    uses: ./.github/workflows/publish.yml # zizmor: ignore[self-repository]
