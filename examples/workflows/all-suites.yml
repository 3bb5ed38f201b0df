# Runs every bundled library on its suite each week, and publishes one page for them all.
# Copy it to .github/workflows in a copy of this repository, and let GitHub Pages deploy from Actions.
name: All suites
on:
  schedule:
    - cron: "43 4 * * 1"
  workflow_dispatch:
concurrency: all-suites
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: cargo build --locked --release -p plumbline-cli --features corpus-libraries
      - uses: actions/upload-artifact@v6
        with:
          name: command
          path: target/release/plumbline
  run:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        suite: [commonmark, html, jcs, json-patch, json-schema, jsonpath, structured-fields, toml, uri-template, url, yaml]
        shard: [1, 2]
    env:
      SUITE: ${{ matrix.suite }}
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v6
        with:
          name: command
      - run: chmod +x plumbline && sh bindings/install.sh
      - if: matrix.suite != 'jcs'
        run: ./plumbline fetch "$SUITE"
      # A red run is published too. Only the merged report is the gate.
      - name: Run the shard
        run: ./plumbline run "$SUITE" --all-bindings --shard "$SHARD/2" --json "report-$SUITE-$SHARD.json" || [[ $? == [13] ]]
      - uses: actions/upload-artifact@v6
        with:
          name: report-${{ matrix.suite }}-${{ matrix.shard }}
          path: report-*.json
  publish:
    needs: run
    runs-on: ubuntu-latest
    environment: github-pages
    permissions:
      pages: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - name: Merge the reports
        run: |
          chmod +x plumbline && mkdir site
          ./plumbline report report-*.json --json site/report.json --html site/index.html || [[ $? == [13] ]]
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - uses: actions/deploy-pages@v4
      - name: Fail only now, if a gate did
        run: ./plumbline report site/report.json
