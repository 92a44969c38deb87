#!/usr/bin/env bash
# package.sh SOURCE BUILD CXX: makes the package, unpacks it elsewhere, and runs a guest with its command and with the
# example from docs/library.md, which is built against its library.
set -euo pipefail
source=$1 build=$2 compiler=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cpack --config "$build/CPackConfig.cmake" -B made >/dev/null
mkdir prefix example
tar -xf made/rex64-*.tar.gz -C prefix --strip-components 1
cp "$build/programs/hello_without_libc" .
prefix/bin/rex64 ./hello_without_libc | grep -x 'Hello from _start'

first_block() { awk -v fence="\`\`\`$1" '$0 == fence { on = 1; next } on && /^```/ { exit } on' "$source/docs/library.md"; }
first_block cmake >example/CMakeLists.txt
first_block cpp >example/example.cpp
cmake -S example -B example/build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_COMPILER="$compiler"
cmake --build example/build
diff <(first_block console | tail -n +2) <(example/build/example ./hello_without_libc)
