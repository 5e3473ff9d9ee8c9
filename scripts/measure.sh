# shellcheck shell=bash
# What the scripts that measure campaigns share. Unlike common.sh, it stays in the caller's folder.
set -euo pipefail
export LC_ALL=C
LANESMITH=${LANESMITH:-$(dirname "${BASH_SOURCE[0]}")/../build/lanesmith}

die() {
    echo "$(basename "$0"): $*" >&2
    exit 2
}

# Prints the comment at the top of the script.
usage() {
    sed -n '2,/^[^#]/{/^# shellcheck/d;s/^# \?//p}' "$0"
    exit "$1"
}

[[ ${1:-} != -h && ${1:-} != --help ]] || usage 0
[[ -x $LANESMITH ]] || die "there is no $LANESMITH: build it, or set LANESMITH"
command -v jq >/dev/null || die "jq is not installed"

# The campaign in the background, if any, and a folder that goes when the script ends.
campaign=
scratch=$(mktemp -d)
trap '[[ -z $campaign ]] || { kill "$campaign" && wait "$campaign"; } 2>/dev/null || true; rm -rf "$scratch"' EXIT
mkdir "$scratch/tmp"
