#!/usr/bin/env bash
# Packs a built binary into a folder, as the two release files that install.sh fetches: package.sh BINARY FOLDER
set -euo pipefail
# shellcheck source=action/system.sh
. "$(dirname "$0")/system.sh"
mkdir -p "$2"
tar -czf - -C "$(dirname "$1")" "$program" >"$2/$archive"
(cd "$2" && digest "$archive" >"$archive.sha256")
