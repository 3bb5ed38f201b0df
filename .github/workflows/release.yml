name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # On Linux it builds in a container with glibc 2.28, so that the binary starts on older systems too.
      - uses: PyO3/maturin-action@v1
        with:
          manylinux: 2_28
          args: --release --locked --out dist
      - name: The tag names this version, and the wheel's binary passes a suite
        run: |
          python -m pip install --no-index dist/*.whl
          test "$(plumbline --version)" = "plumbline ${GITHUB_REF_NAME#v}"
          plumbline run jcs
      - name: Pack the same binary for the Action and for npm
        run: |
          binary=$(python -c 'import shutil; print(shutil.which("plumbline").replace(".EXE", ".exe"))')
          bash action/package.sh "$binary" packed
          node packaging/npm/pack.mjs packed "$binary"
          cp dist/*.whl packed
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: packed
  attach:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: node packaging/npm/pack.mjs dist
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
