#!/bin/sh
# Runs `go` with the libraries that install.sh has unpacked. Debian lays them out for GOPATH, not as modules.
GOPATH=$(cd "$(dirname "$0")" && pwd)/.go GO111MODULE=off CGO_ENABLED=0 exec go "$@"
