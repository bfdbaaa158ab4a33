#!/usr/bin/env bash
# Writes the published pages from the reference predictions, in an empty folder so that no local result joins them.
set -euo pipefail
shopt -s nullglob
boards=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

for runs in "$boards"/reference/*/runs; do
  setup=$(basename "$(dirname "$runs")")
  bench leaderboard --setup "$setup" >/dev/null
  for page in "$boards/$setup"/*.md; do  # to add a suite's page, create it empty
    bench leaderboard --setup "$setup" --suite "$(basename "$page" .md)" >/dev/null
  done
done
cp -r leaderboards/. "$boards"
