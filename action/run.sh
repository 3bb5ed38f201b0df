#!/usr/bin/env bash
# Runs plumbline with every output, and passes on its exit code.
set -euo pipefail
refuse() {
    echo "::error title=Plumbline::$1"
    exit 2
}
[[ $INPUT_GATE == true || $INPUT_GATE == false ]] || refuse "gate must be true or false"

# xargs honours quotes and expands nothing.
words=$(xargs printf '%s\n' <<<"$INPUT_ARGS") || refuse "args has a quote that its line does not close"
args=()
while IFS= read -r word; do args+=("$word"); done <<<"$words"
[[ ${args[0]} == run || ${args[0]} == report ]] || refuse "args must begin with run or report"

mkdir -p "$INPUT_OUT"
outputs=(--json "$INPUT_OUT/report.json" --junit "$INPUT_OUT/junit.xml" --markdown "$INPUT_OUT/report.md")
outputs+=(--html "$INPUT_OUT/index.html" --badge "$INPUT_OUT/badge.svg" --github)
code=0
plumbline "${args[@]}" "${outputs[@]}" || code=$?
echo "exit-code=$code" >>"$GITHUB_OUTPUT"
[[ $INPUT_GATE == false && ($code == 1 || $code == 3) ]] || exit "$code"
