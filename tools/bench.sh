# shellcheck shell=bash
# dev: bench [SCENARIO...]          the benchmark in docs/performance.md; --help lists its parts
# dev: bench inbox|history          the inbox beside pgbench; history at two sizes
# dev: bench api                    the API's memory beside clients that stall
# dev: bench imports                how the time of an import grows with its file
source "$(dirname "$0")/lib/common.sh"

need_packages nginx-light libnginx-mod-http-echo apache2-utils
need_servers
need_venv
need_released
build_optimised
cmake --build build --target bare >&2

module=bench
case ${1-} in
inbox | history | api | imports)
    module=bench.$1
    shift
    ;;
esac
PYTHONPATH=$ROOT:$ROOT/tests HOOKFLEET_BIN=$ROOT/build/hookfleet \
    exec "$VENV/bin/python" -m "$module" "$@"
