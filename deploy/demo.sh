#!/bin/sh
# Sends a simulated city to Kafka: its past at once, then tips and check-ins for an hour.
set -eu

if [ "${PLACEGUARD_CONSOLE__SIMULATED:-}" != true ]; then
    echo "error: the demo would mix simulated data with yours;" \
        "it needs a .env from \`deploy/make-env.sh --demo\`" >&2
    exit 1
fi

cd "$(mktemp -d)"
placeguard simulate . --users 1500 --checkins 50000 --tips 3600
head -n 14001 checkins.csv > past.csv
sed 2,14001d checkins.csv > live.csv

placeguard send --context context.jsonl --checkins past.csv
placeguard send --tips tips.jsonl --rate 1 &
placeguard send --checkins live.csv --rate 10
wait $!
