# shellcheck shell=bash
# dev: peers NAME [PYTEST ARGS]     tests beside a real program that is too large for CI: debezium
source "$(dirname "$0")/lib/common.sh"

fetch_debezium() {
    say "fetching Kafka Connect and Debezium with Maven into $1"
    rm -rf "$1"
    mvn -B -q -f tests/peers/debezium/pom.xml dependency:copy-dependencies \
        -DincludeScope=runtime -DoutputDirectory="$1"
}

case ${1-} in
debezium)
    command -v mvn >/dev/null || need_packages maven
    jars=$HOOKFLEET_DEV_DIR/debezium-jars
    once "$jars" tests/peers/debezium/pom.xml fetch_debezium "$jars"
    ;;
*) die "name the peer: debezium" ;;
esac

exec ./dev test "tests/peers/test_$1.py" "${@:2}"
