# A gate for an implementation with an adapter. Put the owner of your copy of Plumbline in place of OWNER.
name: Conformance
on: pull_request
permissions:
  contents: read
jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/plumbline@v0.1.0
        with:
          args: run jcs --adapter 'python3 adapter.py' --baseline baseline.json
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: conformance
          path: plumbline-report
