#!/bin/sh
# Generates the client, vets the bot and builds it as ./bot. It uses Debian's grpc-go if that is
# installed, and otherwise fetches the current release.
set -eu
cd "$(dirname "$0")"

fail() { echo "$1" >&2; exit 1; }
for tool in go protoc protoc-gen-go protoc-gen-go-grpc; do
    command -v $tool > /dev/null || fail "$tool is missing; it must be on PATH"
done
for proto in . proto ../proto ../../proto ""; do [ -f "$proto/game.proto" ] && break; done
[ -n "$proto" ] || fail "game.proto is missing; copy it into $PWD"

mkdir -p gamev1
protoc -I "$proto" --go_out=paths=source_relative:gamev1 \
    --go-grpc_out=paths=source_relative:gamev1 game.proto

here=$PWD
if [ -d /usr/share/gocode/src/google.golang.org/grpc ]; then
    # Debian's libraries are not modules, so the build goes through a GOPATH.
    gopath=$(mktemp -d)
    trap 'rm -rf "$gopath"' EXIT
    mkdir -p "$gopath/src/coinrow"
    cp -R ./*.go gamev1 "$gopath/src/coinrow"
    cd "$gopath/src/coinrow"
    export GO111MODULE=off GOPATH="$gopath:/usr/share/gocode"
else
    go mod tidy
fi
go vet .
go build -o "$here/bot" .
