#!/usr/bin/env bash
# Tests a cross build on the real system, which needs nothing but Bash.
#   bundle.sh pack build/HOST FOLDER   after scripts/cross HOST: gathers the programs, and what the probes print here
#   bundle.sh check                    there, in FOLDER
set -euo pipefail

pack() {
  local build=$1 folder=$2 skipped source probe
  skipped=$(sed 's/ .*//; /^#/d; /^$/d' "tests/hosts/$(basename "$build").skip" 2>/dev/null || echo '^$')
  mkdir -p "$folder/probes"
  cp "$0" tests/differential/digests.txt "$folder"
  find "$build" -maxdepth 1 -type f \( -name 'rex64*' -o -name 'differential*' \) -exec cp {} "$folder" \;
  for source in tests/probes/*.[cS]; do
    probe=$(basename "${source%.?}")
    ! grep -qE "$skipped" <<<"probes.$probe" || continue
    cp "build/release/tests/probes/$probe" "$folder/probes"
    (cd "$folder" && { "probes/$probe" || echo "status $?"; } >"probes/$probe.expected")
  done
}

check() {
  local expected status=0
  ./differential --no-host --digests digests.txt || status=1
  for expected in probes/*.expected; do
    echo "${expected%.expected}"
    { ./rex64 "${expected%.expected}" || echo "status $?"; } | diff "$expected" - || status=1
  done
  return $status
}

case ${1:-} in
  pack | check) "$@" ;;
  *) echo "usage: bundle.sh pack BUILD FOLDER | check" >&2 && exit 2 ;;
esac
