# Written by sealboard. `sealboard upgrade` rewrites this file, and shows the difference first.
#
# After 60 quiet days GitHub switches off a workflow that has a schedule, with all its other triggers.
# So the schedule is kept here, and Sync goes on answering pull requests without it.
name: Schedule

on:
  schedule:
    - cron: "23 * * * *"
    - cron: "53 4 * * *"

permissions: {}

jobs:
  wake:
    name: Wake Sync
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: echo "Sync starts when this workflow ends."

  # This makes up for a Publish that failed.
  publish:
    name: Publish
    if: github.event.schedule == '53 4 * * *'
    permissions:
      contents: read
      id-token: write # Prove to Pages where the site comes from.
      pages: write # Deploy it.
    # actionlint and act do not know the newer `$/` form, which means the same here.
    uses: ./.github/workflows/publish.yml # zizmor: ignore[self-repository]
