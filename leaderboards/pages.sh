#!/usr/bin/env bash
# Writes the published pages from the reference predictions, in an empty folder so that no local result joins them.
set -euo pipefail
boards=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

for runs in "$boards"/reference/*/runs; do
  setup=$(basename "$(dirname "$runs")")
  page=$(bench leaderboard --setup "$setup")
  for suite in $(grep -oP -- '^bench run --suite \K\S+' <<<"$page" | sort -u); do
    bench leaderboard --setup "$setup" --suite "$suite" >/dev/null
  done
done
cp -r leaderboards/. "$boards"
