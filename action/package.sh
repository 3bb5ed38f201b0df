#!/usr/bin/env bash
# Packs a built binary into a folder, as the two release files that install.sh fetches: package.sh BINARY FOLDER
set -euo pipefail
archive="plumbline-$(uname -s)-$(uname -m).tar.gz"
mkdir -p "$2"
tar -czf "$2/$archive" -C "$(dirname "$1")" plumbline
(cd "$2" && sha256sum "$archive" >"$archive.sha256")
