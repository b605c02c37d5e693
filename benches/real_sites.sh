#!/usr/bin/env bash
# Records each real server in $SITETAPE_SITES, and times scoring its cassette. Needs curl and GNU time.
set -euo pipefail
cd "$(dirname "$0")/.."
sitetape=${CARGO_TARGET_DIR:-$PWD/target}/release/sitetape
cargo bench --features internals --quiet --bench engine --no-run # builds the binary
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$work"' EXIT

for run in "${SITETAPE_SITES:?name the folder of real sites}"/*/run; do
  port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  bash "$run" "$port" &>/dev/null &
  curl -s -o /dev/null --noproxy '*' --retry 300 --retry-delay 1 --retry-connrefused "http://127.0.0.1:$port"
  "$sitetape" record "127.0.0.1:$port" --journey -o "$work/site.cassette" &>/dev/null
  kill $!
  command time -o "$work/time" -f '%U %S %M' bash -c 'for _ in $(seq 50); do "$0" score "$1" >/dev/null || exit; done' "$sitetape" "$work/site.cassette"
  awk -v name="$(basename "$(dirname "$run")")" '{ printf "%-8s %5.1f ms CPU %4.0f MiB\n", name, 20 * ($1 + $2), $3 / 1024 }' "$work/time"
done
