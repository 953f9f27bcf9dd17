#!/bin/sh
# Ingests, searches and loads a small example in a scratch stack that is removed afterwards.
set -eu
cd "$(dirname "$0")"
MEMSTRATA_HOME=$(mktemp -d)
export MEMSTRATA_HOME MEMSTRATA_STACK=demo
unset MEMSTRATA_DATABASE_URL
trap 'rm -rf "$MEMSTRATA_HOME"' EXIT

step() {
    printf '\n$ memstrata %s\n' "$1"
    eval "memstrata $1"
}

step 'ingest conversations.jsonl notes.md'
step 'remember "Use uv, not pip." --kind preference'
step 'remember "The API listens on port 8080." --key port'
step 'remember "The API listens on port 9090." --key port'
step 'checkpoint save "Duplicate charges are fixed" --pending "refund three customers"'
step 'search "why were customers charged twice?" --limit 3'
step 'search "how do I connect to staging?" --limit 2'
step 'load --budget 200'
