#!/usr/bin/env bash
# Clones the last commit from a git URL, and checks that the README's first command works there, far from this checkout.
# It builds rex64 from nothing, so .ci/run runs it and ctest does not.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone --quiet "file://$root" clone
clone/scripts/run | grep -x 'Hello, world!'
[ "$(printf 'b\na\n' | clone/scripts/run busybox sort)" = $'a\nb' ]

# This build may come from another compiler than the one that was tested, so it faces the probes too.
clone/scripts/build release probes compare_with_linux
ctest --test-dir clone/build/release -R '^probes\.' --output-on-failure --no-tests=error
clone/scripts/gate
