# Written by sealboard. `sealboard upgrade` rewrites this file, and shows the difference first.
#
# Builds the site from the newest main and results, without the key, and puts it on GitHub Pages.
name: Publish

on:
  workflow_call:
  workflow_dispatch:

permissions: {}

jobs:
  publish:
    name: Publish
    if: >-
      github.event_name == 'schedule' ||
      github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 75
    environment: github-pages
    concurrency: sealboard-publish
    permissions:
      contents: read
      id-token: write # Prove to Pages where the site comes from.
      pages: write # Deploy it.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: results
          path: results
          fetch-depth: 10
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
      # The build serves these only if their files have the digest that sealboard has pinned.
      - name: Install what the Submit page's form seals with
        continue-on-error: true # The page then shows the command alone.
        run: | # zizmor: ignore[adhoc-packages] That digest stands in for a lockfile.
          npm install --no-save --ignore-scripts --prefix "$RUNNER_TEMP/form" \
            age-encryption@0.3.1 \
            @noble/ciphers@2.1.1 \
            @noble/curves@2.0.1 \
            @noble/hashes@2.0.1 \
            @noble/post-quantum@0.5.4 \
            @scure/base@2.0.0 \
            fflate@0.8.2
      - name: Build the site
        env:
          SEALBOARD_NODE_MODULES: ${{ runner.temp }}/form/node_modules
        run: sealboard build --trust-task
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        id: upload
        with:
          path: _site
      # actions/deploy-pages names a deployment after GITHUB_SHA, and Pages ignores a name that it
      # has served. New results often come with the same GITHUB_SHA, so they would never go live.
      - name: Deploy the site, and see that it is live
        env:
          GH_TOKEN: ${{ github.token }}
          ARTIFACT: ${{ steps.upload.outputs.artifact_id }}
        run: sealboard ci deploy "$ARTIFACT"
