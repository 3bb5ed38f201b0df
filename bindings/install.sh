#!/bin/sh
# Installs, into this folder, the Node and Python libraries that the bundled adapters test.
set -eu
cd "$(dirname "$0")"
npm ci --ignore-scripts --no-audit --no-fund
rm -f .venv/installed
python3 -m venv .venv
.venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement requirements.txt
site_packages=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
printf '%s\n' "$PWD/shared" >"$site_packages/plumbline-shared.pth"
# Otherwise the first adapter to run would write the bytecode, and Cargo would rebuild for a changed folder.
.venv/bin/python -m compileall -q shared
touch .venv/installed
