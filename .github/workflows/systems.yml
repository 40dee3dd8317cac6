name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/install
        with:
          requirements: --editable .[test,cluster]
      - run: python -m pytest -n auto

  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-24.04
            folder: treebank-workbench
            program: workbench
          - system: windows-2025
            folder: treebank-workbench
            program: workbench.exe
          - system: macos-15
            folder: Treebank Workbench.app
            program: Contents/MacOS/workbench
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      FOLDER: ${{ matrix.folder }}
      PROGRAM: ${{ matrix.program }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/install
        with:
          requirements: . pyinstaller
      - run: python packaging/bundle.py
      - name: Try the bundle, and add Best to it
        run: python packaging/smoke.py dist/*/"$FOLDER/$PROGRAM" --bundle --best
      # An artifact by itself would lose links, and the permission to run.
      - name: Pack it
        run: |
          cd dist/*/
          name="../treebank-workbench-$(basename "$PWD")"
          case "$RUNNER_OS" in
            Linux) tar -czf "$name.tar.gz" "$FOLDER" ;;
            Windows) 7z a "$name.zip" "$FOLDER" ;;
            macOS) ditto -c -k --keepParent "$FOLDER" "$name.zip" ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: treebank-workbench-${{ runner.os }}
          path: dist/treebank-workbench-*
          compression-level: 0
          if-no-files-found: error
