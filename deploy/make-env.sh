#!/bin/sh
# Writes .env for Compose, with new random secrets. With --demo, it is one for the simulated city.
set -eu
cd "$(dirname "$0")/.."

case "$*" in
    "" | --demo) ;;
    *) echo "usage: deploy/make-env.sh [--demo]" >&2 && exit 2 ;;
esac
if [ -e .env ]; then
    echo "error: .env exists, and its erasure key is the only one that your data accepts" >&2
    exit 1
fi

secret() {
    od -An -N24 -tx1 /dev/urandom | tr -d ' \n'
}

umask 077
cat > .env <<END
# Back this file up: the workers refuse to start on their data with another erasure key.
PLACEGUARD_ERASURE_KEY=$(secret)
REDIS_PASSWORD=$(secret)
GRAFANA_PASSWORD=$(secret)
# NAME:ROLE,ROLE:SECRET for each person, separated by semicolons.
PLACEGUARD_CONSOLE__TOKENS=admin:moderate,risk,classify:$(secret)

# Any other setting of docs/configuration.md can follow.
# native or faust
PLACEGUARD_WORKER__ENGINE=native
END

if [ "$*" = --demo ]; then
    cat >> .env <<END
PLACEGUARD_REGIONS=simulated-city=40.7128,-74.006,20,America/New_York
PLACEGUARD_CONSOLE__SIMULATED=true
COMPOSE_PROFILES=demo
# A project of its own has volumes of its own.
COMPOSE_PROJECT_NAME=placeguard-demo
END
else
    echo "# PLACEGUARD_REGIONS=nyc=40.7128,-74.006,20,America/New_York" >> .env
fi

cat <<END
Wrote .env. After \`docker compose up --build --detach\`:
  Console  http://127.0.0.1:8400  the token ends the line PLACEGUARD_CONSOLE__TOKENS in .env
  Grafana  http://127.0.0.1:3000  admin, with GRAFANA_PASSWORD from .env
END
