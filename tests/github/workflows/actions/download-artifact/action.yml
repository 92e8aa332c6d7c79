name: Stub of download-artifact
description: Merges artifacts into one folder.
inputs:
  pattern: {description: Which artifacts}
  path: {description: Where to put them}
  merge-multiple: {description: It must be true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        PATTERN: ${{ inputs.pattern }}
        FOLDER: ${{ inputs.path }}
        MERGE: ${{ inputs.merge-multiple }}
      run: |
        [[ $MERGE == true ]]
        for artifact in "$STUB_ARTIFACTS"/$PATTERN; do cp -rT "$artifact" "$FOLDER"; done
