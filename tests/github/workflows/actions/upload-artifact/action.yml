name: Stub of upload-artifact
description: Copies to a folder, keeping the path from the first wildcard on, as the real one does.
inputs:
  name: {description: The artifact's name}
  path: {description: A pattern}
  if-no-files-found: {description: Ignored}
  overwrite: {description: Ignored}
  retention-days: {description: Ignored}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        PATTERN: ${{ inputs.path }}
      run: |
        mkdir "$STUB_ARTIFACTS/$NAME"
        cd "${PATTERN%%\**}" || exit 0
        cp -r --parents *${PATTERN#*\*} "$STUB_ARTIFACTS/$NAME"
