# Gates a CMake project with Assay, and shows its findings in GitHub's code scanning. Copy it to
# .github/workflows/, and set the repository's variables ASSAY_REPOSITORY (owner/name) and ASSAY_REF
# (a tag or a commit) to the Assay that you use. docs/gate.md tells how to make assay.baseline.
name: Assay

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  actions: read
  security-events: write

jobs:
  assay:
    runs-on: ubuntu-latest
    container: debian:12
    defaults:
      run:
        shell: bash
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git g++ cmake ninja-build
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.ASSAY_REPOSITORY }}
          ref: ${{ vars.ASSAY_REF }}
          path: .assay
      - name: Build Assay
        run: |
          .assay/dev build
          echo "$PWD/.assay/build" >>"$GITHUB_PATH"

      # Build too, if any of your headers are generated.
      - name: Write the compilation database
        run: cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

      # Code scanning would open an alert for a dismissed finding too, so those are left out.
      - name: Scan
        run: >
          assay scan build/compile_commands.json --baseline assay.baseline
          --show open --format sarif -o assay.sarif

      - name: Show what failed the gate
        if: ${{ failure() && hashFiles('assay.sarif') != '' }}
        run: assay scan build/compile_commands.json --baseline assay.baseline

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('assay.sarif') != '' }}
        with:
          sarif_file: assay.sarif
