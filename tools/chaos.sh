# shellcheck shell=bash
# dev: chaos [OPTION] [SCENARIO...] faults against a private Kafka and PostgreSQL; --help lists them
# dev:     --full                   three brokers and the full sizes, for about two and a half hours
# dev:     --current                against conda-forge's librdkafka and libcurl, under ASan
source "$(dirname "$0")/lib/common.sh"

build=build_optimised dir=build
if [[ " $* " == *" --current "* ]]; then
    build=build_current dir=build-current
fi

need_servers
need_venv
need_released
"$build"
HOOKFLEET_BIN=$ROOT/$dir/hookfleet PYTHONPATH=tests exec "$VENV/bin/python" -m chaos "$@"
