#!/usr/bin/env bash
# Times whole processes side by side on the sample shop inside real markup, all on loopback.
# Needs SITETAPE_CORPUS, micromamba, chromium, zstd and GNU time. `compare.sh install` only fetches the peers.
set -euo pipefail
cd "$(dirname "$0")/.."
target=${CARGO_TARGET_DIR:-$PWD/target}
peers=$target/peers
export PATH=$peers/bin:$target/release:$PATH

[[ -x $peers/bin/node ]] || micromamba create -q -y -p "$peers" -c conda-forge nodejs=22 python=3.12 pip
[[ -x $peers/bin/lighthouse ]] || npm install --silent --global --prefix "$peers" lighthouse@13.8.0
python -m pip install --quiet --disable-pip-version-check eclipse-agentready==0.1.1
[[ ${1:-} != install ]] || exit 0

cargo bench --features internals --quiet --bench engine -- --list >/dev/null # builds the binary, and writes the cassette
work=$(mktemp -d)
cp "$target/tmp/real.cassette" "$work"
cd "$work"
sitetape serve real.cassette >url &
trap 'kill $!; rm -rf "$work"' EXIT
until [[ -s url ]]; do sleep 0.1; done
url=$(<url)

# measure NAME RUNS COMMAND...: the mean CPU and wall time of a run, the peak memory, and how many runs
# cost as much CPU as one of the first command.
measure() {
  local name=$1 runs=$2
  shift 2
  command time -o time.txt -f '%U %S %e %M' bash -c 'for _ in $(seq "$0"); do "$@" >/dev/null || exit; done' "$runs" "$@"
  local cpu
  cpu=$(awk -v runs="$runs" '{ print 1000 * ($1 + $2) / runs }' time.txt)
  : "${first_cpu:=$cpu}"
  awk -v name="$name" -v runs="$runs" -v cpu="$cpu" -v first="$first_cpu" '{
    printf "%-34s %9.1f ms CPU %9.1f ms wall %6.0f MiB %8.1f×\n", name, cpu, 1000 * $3 / runs, $4 / 1024, first / cpu
  }' time.txt
}

chrome="--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
[[ $(id -u) != 0 ]] || chrome+=" --no-sandbox"
lighthouse=(lighthouse "$url" --quiet --no-enable-error-reporting --only-categories=agentic-browsing --output=json)
CHROME_PATH=$(command -v chromium) "${lighthouse[@]}" -G --chrome-flags="$chrome"

measure "Lighthouse, one saved page" 5 "${lighthouse[@]}" -A
measure "eclipse-agentready, live" 3 eclipse-agentready audit "$url"
measure "sitetape score" 100 sitetape score real.cassette
mkdir archive
for size in 100 1000; do
  for n in $(seq $size); do ln -f real.cassette "archive/$n.cassette"; done
  measure "sitetape score, $size cassettes" 1 sitetape score archive
done

sitetape export real.cassette -o real.har
python -c 'import json, sys; sys.stdout.writelines({e["response"]["content"]["text"]: 1 for e in json.load(open("real.har"))["log"]["entries"] if e["response"]["content"]["size"] > 100000})' | zstd -q -9 -o pages.zst
measure "zstd -t on the pages" 50 zstd -q -t pages.zst
wc -c real.cassette pages.zst | head -2
