#!/usr/bin/env bash
# benches/compare_builds.sh OLD NEW FOLDER: what two sitetape binaries say differently about the cassettes in a folder.
# It compares each check's state, both scores and the products, so new wording and new JSON keys don't show.
# It exits with 1 if anything differs. Needs python3.
set -euo pipefail
[[ $# == 3 ]] || { echo "usage: $0 OLD_BINARY NEW_BINARY FOLDER" >&2; exit 2; }

# verdicts BINARY CASSETTE: one line for each verdict
verdicts() {
  "$1" score "$2" --format json | python3 -c '
import json, sys
report = json.load(sys.stdin)
print("ari", report["ari"]["score"])
print("readiness", report["readiness"]["score"])
for check in report["ari"]["checks"]:
    print(check["id"], check["result"])
for check in report["readiness"]["checks"]:
    print(check["id"], check["persona"], check["status"])
for product in report["products"]:
    print(*(product[key] for key in ("url", "price", "currency", "availability")))
'
}

status=0
for cassette in "$3"/*.cassette; do
  old=$(verdicts "$1" "$cassette")
  new=$(verdicts "$2" "$cassette")
  if [[ $old != "$new" ]]; then
    status=1
    basename "$cassette"
    diff <(echo "$old") <(echo "$new") | sed -n 's/^</  -/p; s/^>/  +/p' || true
  fi
done
exit $status
