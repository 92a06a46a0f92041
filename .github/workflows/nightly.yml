name: Nightly benchmarks

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two runs at once would each add to the same old history.
concurrency: nightly

jobs:
  benchmarks:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: bench-runs/history.jsonl
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - run: .ci/nightly
      # A night that falls below a floor is part of the history too.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: bench-runs/history.jsonl
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Show the summaries
        if: ${{ !cancelled() }}
        run: cat bench-runs/tonight/*/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: dashboard
          path: |
            bench-runs/dashboard.html
            bench-runs/history.jsonl
            bench-runs/tonight/*/summary.html
            bench-runs/tonight/*/rows.jsonl
