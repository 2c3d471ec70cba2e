# shellcheck shell=bash
# dev: peers NAME [PYTEST ARGS]     tests beside a real program that is too large for CI:
# dev:                              debezium, or OpenTelemetry's collector
source "$(dirname "$0")/lib/common.sh"

fetch_debezium() {
    say "fetching Kafka Connect and Debezium with Maven into $1"
    rm -rf "$1"
    mvn -B -q -f tests/peers/debezium/pom.xml dependency:copy-dependencies \
        -DincludeScope=runtime -DoutputDirectory="$1"
}

build_collector() {
    say "building the OpenTelemetry Collector from its Go modules into $1"
    mkdir -p "$1"
    nice go build -C tests/peers/collector -o "$1/collector"
}

case ${1-} in
debezium)
    command -v mvn >/dev/null || need_packages maven
    jars=$HOOKFLEET_DEV_DIR/debezium-jars
    once "$jars" tests/peers/debezium/pom.xml fetch_debezium "$jars"
    ;;
collector)
    command -v go >/dev/null || need_packages golang-go
    home=$HOOKFLEET_DEV_DIR/collector
    once "$home" <(cat tests/peers/collector/*) build_collector "$home"
    ;;
*) die "name the peer: debezium or collector" ;;
esac

exec ./dev test "tests/peers/test_$1.py" "${@:2}"
