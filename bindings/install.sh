#!/bin/sh
# Installs, into this folder, the Node and Python libraries that the bundled adapters test.
set -eu
cd "$(dirname "$0")"
npm ci --ignore-scripts --no-audit --no-fund
rm -f .venv/installed
python3 -m venv .venv
.venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement requirements.txt
touch .venv/installed
