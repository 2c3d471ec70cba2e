# shellcheck shell=bash
# dev: test [OPTION] [PYTEST ARGS]  unit and system tests under ASan and UBSan; with pytest
# dev:                              arguments, only those system tests
# dev:     --current                against conda-forge's librdkafka and libcurl
# dev:     --pgbouncer              with every fleet behind PgBouncer in transaction mode
source "$(dirname "$0")/lib/common.sh"

build=build_sanitized dir=build-san pytest_args=()
for argument; do
    case $argument in
    --current) build=build_current dir=build-current ;;
    --pgbouncer) export HOOKFLEET_TEST_PGBOUNCER=1 ;;
    *) pytest_args+=("$argument") ;;
    esac
done

need_test_tools
need_released
if ((${#pytest_args[@]})); then
    TARGET=hookfleet "$build"
else
    "$build"
    UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
        ctest --test-dir "$dir" --output-on-failure --no-tests=error -j "$(nproc)"
    # The tests mostly wait, so more workers than cores pay off.
    pytest_args=(-n "${HOOKFLEET_TEST_WORKERS:-4}")
fi

trap services_release EXIT
services_acquire
HOOKFLEET_BIN=$ROOT/$dir/hookfleet "$VENV/bin/pytest" "${pytest_args[@]}"
