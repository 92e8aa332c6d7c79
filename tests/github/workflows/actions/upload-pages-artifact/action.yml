name: Stub of upload-pages-artifact
description: Copies the site to a numbered folder.
inputs:
  path: {description: The site}
outputs:
  artifact_id:
    description: That number
    value: ${{ steps.copy.outputs.id }}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      env:
        FOLDER: ${{ inputs.path }}
      run: |
        id=$((1 + $(ls "$STUB_ARTIFACTS" | wc -l)))
        cp -r "$FOLDER" "$STUB_ARTIFACTS/$id"
        echo "id=$id" >> "$GITHUB_OUTPUT"
