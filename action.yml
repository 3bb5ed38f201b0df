name: Plumbline
description: Runs a conformance suite as a CI gate, with a step summary, annotations and a site.
inputs:
  args:
    description: "`run …` or `report …`, less the output flags. Words are split as a shell would, but nothing is expanded."
    required: true
  out:
    description: The folder for report.json, junit.xml, report.md, index.html and badge.svg.
    default: plumbline-report
  gate:
    description: With `false`, the step succeeds on exit codes 1 and 3, so that later steps can publish.
    default: "true"
  working-directory:
    description: Where to run.
    default: .
outputs:
  exit-code:
    description: 0 pass, 1 fail, 2 invalid input, 3 incomplete.
    value: ${{ steps.run.outputs.exit-code }}
runs:
  using: composite
  steps:
    - run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
    - id: run
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_GATE: ${{ inputs.gate }}
