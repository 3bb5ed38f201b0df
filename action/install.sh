#!/usr/bin/env bash
# Puts plumbline on the job's PATH: the release that the Action's tag names, or else a build of the Action's own source.
set -euo pipefail
root="$RUNNER_TEMP/plumbline"
# shellcheck source=action/system.sh
. "$(dirname "$0")/system.sh"
release="$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF"
fetch() { curl --fail --silent --show-error --location --retry 2 --max-time 300 --output "$root/$1" "$release/$1"; }

mkdir -p "$root/bin"
if [[ $REF == v[0-9]* ]] && fetch "$archive"; then
    fetch "$archive.sha256"
    # tar would take the drive in a Windows path for a host.
    (cd "$root" && digest --check --quiet "$archive.sha256" && tar -xzf "$archive" -C bin "$program")
else
    echo "No release fits this ref and machine, so plumbline is built from source."
    cargo install --locked --path "$GITHUB_ACTION_PATH/framework/cli" --root "$root"
fi
echo "$root/bin" >>"$GITHUB_PATH"
