name: Stub of checkout
description: Clones from the stand-in for GitHub.
inputs:
  ref: {description: A branch or a full ref, default: ""}
  path: {description: Where to put it, default: .}
  fetch-depth: {description: 0 for all, default: "1"}
  filter: {description: For a partial clone, default: ""}
  sparse-checkout: {description: Patterns, default: ""}
  sparse-checkout-cone-mode: {description: Only false is modelled, default: "true"}
  persist-credentials: {description: Ignored, default: "true"}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        REF: ${{ inputs.ref || github.ref }}
        FOLDER: ${{ inputs.path }}
        DEPTH: ${{ inputs.fetch-depth }}
        FILTER: ${{ inputs.filter }}
        PATTERNS: ${{ inputs.sparse-checkout }}
        CONE: ${{ inputs.sparse-checkout-cone-mode }}
      run: |
        [[ $DEPTH == 0 ]] && DEPTH=
        git clone --quiet --no-checkout --branch "${REF#refs/heads/}" ${DEPTH:+--depth "$DEPTH"} \
          ${FILTER:+--filter "$FILTER"} "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$FOLDER"
        cd "$FOLDER"
        if [[ $PATTERNS ]]; then
          [[ $CONE == false ]] || exit 1
          git config core.sparseCheckout true
          mkdir -p .git/info && echo "$PATTERNS" > .git/info/sparse-checkout
        fi
        git checkout --quiet --force
