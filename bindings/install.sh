#!/bin/sh
# Installs, into this folder, the Node, Python and Go libraries that the bundled bindings test.
set -eu
cd "$(dirname "$0")"
framework=$(cd ../framework && pwd)

npm ci --ignore-scripts --no-audit --no-fund

rm -f .venv/installed
python3 -m venv .venv
.venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement requirements.txt
site_packages=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
printf '%s\n' "$PWD/shared" "$framework/python" >"$site_packages/plumbline.pth"
# Otherwise the first binding to run would write the bytecode, and Cargo would rebuild for a changed folder.
.venv/bin/python -m compileall -q shared
touch .venv/installed

if ! command -v go >/dev/null || ! command -v apt-get >/dev/null; then
    echo "the Go bindings are left out: they need go, and Debian's apt-get for their libraries" >&2
    exit
fi
rm -rf .go
mkdir -p .go/packages
(cd .go/packages && xargs apt-get download -qq -o APT::Sandbox::User=root <../../debian.txt)
for package in .go/packages/*.deb; do dpkg -x "$package" .go/packages; done
mv .go/packages/usr/share/gocode/src .go/src
rm -r .go/packages
ln -s "$framework/go" .go/src/plumbline
ln -s "$PWD/shared/frontier" .go/src/frontier
for binding in */*_test.go; do sh go.sh test -c -o ".go/bin/${binding%_test.go}" "./$binding"; done
