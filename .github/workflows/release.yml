name: Release gate

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    uses: ./.github/workflows/tests.yml

  benchmarks:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ./dev run bench gate bench --baselines bench/baselines --out bench-runs/gate
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: failed-runs
          path: bench-runs/gate

  package:
    needs: [tests, benchmarks]
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: ./dev deb
      - name: Install it, and run it
        run: |
          apt-get install -y --no-install-recommends ./build/assay_*.deb
          assay decompile /usr/bin/true -o true.c
          case $GITHUB_REF in
          refs/tags/*) test "$(assay --version)" = "assay ${GITHUB_REF_NAME#v}" ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: build/assay_*.deb
