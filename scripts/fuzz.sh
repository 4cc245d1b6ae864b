#!/bin/sh
# Runs one fuzzer that `make fuzz` has built. Usage: fuzz.sh SECONDS NAME
set -eu
work=build-fuzz/$2
seeds=tests/fuzz/seeds/$2
[ -d "$seeds" ] || seeds=tests/fixtures
mkdir -p "$work/corpus"
if "build-fuzz/$2_fuzz" "$work/corpus" "$seeds" -max_total_time="$1" -max_len=8192 -timeout=20 \
    -rss_limit_mb=4096 -artifact_prefix="$work/" >"$work/log" 2>&1; then
    echo "$2: $(tail -n 1 "$work/log")"
else
    tail -n 60 "$work/log"
    exit 1
fi
