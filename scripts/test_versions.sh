#!/usr/bin/env bash
# Runs the tests on the oldest and the newest versions that pyproject.toml allows.
# Usage: scripts/test_versions.sh [lowest|newest] [pytest's arguments]; by default, both.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

test_with() {
    local python=$1 resolution=$2 environment=$scratch/$2
    shift 2
    printf '\n== Python %s, %s\n' "$python" "$resolution"
    uv venv --quiet --python "$python" "$environment"
    uv pip install --quiet --python "$environment" --resolution "$resolution" -e . --group dev
    PATH="$environment/bin:$PATH" pytest -q "$@"
}

which=both
if [[ ${1-} == lowest || ${1-} == newest ]]; then
    which=$1
    shift
fi
[[ $which == newest ]] || test_with 3.11 lowest-direct "$@"
[[ $which == lowest ]] || test_with 3.13 highest "$@"
