#!/usr/bin/env bash
# gate_test.sh BUILD checks that the gate's figure repeats exactly, and that a slower interpreter trips it.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
gate=("$(dirname "$0")/gate.py" "$1" --baseline "$scratch/baseline.json" --kernel arithmetic)

"${gate[@]}" --renew
PADDING=$(seq 1000) "${gate[@]}" | grep -F '+0.0%'

# A watched variable's page stays out of the TLB, so that a few of the kernel's accesses take the slow path.
if "${gate[@]}" --with 'trace --watch sink -o /dev/null' >"$scratch/output"; then exit 1; fi
grep SLOWER "$scratch/output"
