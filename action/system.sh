# shellcheck shell=bash disable=SC2034
# What differs between the runners' systems. It must suit the bash 3.2 of macOS.
case $(uname -s) in
MINGW* | MSYS*) system=Windows program=plumbline.exe ;;
*) system=$(uname -s) program=plumbline ;;
esac
archive="plumbline-$system-$(uname -m).tar.gz"

digest() {
    if [[ $system == Darwin ]]; then shasum -a 256 "$@"; else sha256sum "$@"; fi
}
