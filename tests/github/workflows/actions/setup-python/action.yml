name: Stub of setup-python
description: Offers the sealboard under test, and a pip that installs nothing.
inputs:
  python-version-file: {description: It must exist}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        VERSION: ${{ inputs.python-version-file }}
      run: |
        grep -Eqx '3\.[0-9]+' "$VERSION"
        echo "$STUB_PROGRAMS" >> "$GITHUB_PATH"
