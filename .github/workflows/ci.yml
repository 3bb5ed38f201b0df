name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        env:
          CHROMIUM: google-chrome
  # The command's other tests use a POSIX shell and /proc.
  other-systems:
    strategy:
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - run: cargo test --locked --workspace --exclude plumbline-cli
      - run: cargo build --locked --examples
      - run: cargo test --locked --test cli -- misbehaviour harness released
  oldest-rust:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.89 --profile minimal
      - run: cargo +1.89 check --locked -p plumbline -p plumbline-jcs
