# shellcheck shell=bash
# Installs what a command needs and the machine lacks. Each need_* is quick when nothing is missing.

VENV=$HOOKFLEET_DEV_DIR/venv

# need_packages PACKAGE...: Debian packages.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        say "no apt here; this needs your system's equivalents of: $*"
        return
    fi
    local package installed missing=() as_root=()
    installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
    for package; do
        grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "installing with apt: ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0)
    "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists at hand"
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# once DIR INPUT COMMAND...: runs COMMAND unless it has already filled DIR from this INPUT file.
once() {
    local dir=$1 stamp
    stamp=$dir/.from-$(sha256sum <"$2" | cut -c1-16)
    [[ -e $stamp ]] && return
    (
        flock 9
        [[ -e $stamp ]] && exit
        "${@:3}" >&2
        touch "$stamp"
    ) 9>"$dir.lock"
}

need_build_tools() {
    need_packages build-essential cmake ninja-build pkg-config protobuf-c-compiler \
        libc-ares-dev libcmocka-dev libcurl4-openssl-dev libglib2.0-dev libjemalloc-dev \
        libjson-c-dev libmicrohttpd-dev libpq-dev libprotobuf-c-dev librdkafka-dev libssl-dev \
        libcsv-dev libuv1-dev libyajl-dev zlib1g-dev
}

fetch_kafka() {
    command -v mvn >/dev/null || need_packages maven
    say "fetching Apache Kafka with Maven into $HOOKFLEET_DEV_DIR/kafka-jars"
    rm -rf "$HOOKFLEET_DEV_DIR/kafka-jars"
    mvn -B -q -f tools/services/pom.xml dependency:copy-dependencies -DincludeScope=runtime \
        -DoutputDirectory="$HOOKFLEET_DEV_DIR/kafka-jars"
}

need_kafka_jars() {
    once "$HOOKFLEET_DEV_DIR/kafka-jars" tools/services/pom.xml fetch_kafka
}

need_servers() {
    # Any installed server will do; the metapackage would also set up a system cluster.
    compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || need_packages postgresql
    command -v python3 >/dev/null || need_packages python3
    command -v java >/dev/null || need_packages default-jre-headless
    need_kafka_jars
}

fill_venv() {
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    say "installing tests/requirements.txt into $VENV"
    [[ -x $VENV/bin/pip ]] || python3 -m venv "$VENV"
    "$VENV/bin/pip" install -q -r tests/requirements.txt
}

need_venv() {
    once "$VENV" tests/requirements.txt fill_venv
}

# Fills Go's own caches, so that no test has to wait for a download or a long compilation.
compile_go_example() {
    say "fetching and compiling the Go modules of examples/emit/go"
    mkdir -p "$HOOKFLEET_DEV_DIR/go"
    (cd examples/emit/go && go build -o /dev/null)
}

need_example_tools() {
    command -v go >/dev/null || need_packages golang-go
    command -v javac >/dev/null || need_packages default-jdk-headless
    command -v node >/dev/null || need_packages nodejs
    once "$HOOKFLEET_DEV_DIR/go" examples/emit/go/go.sum compile_go_example
}

fill_client_tools() {
    local tools=$HOOKFLEET_DEV_DIR/clients
    say "installing the generators of tools/clients into $tools"
    python3 -m venv "$tools/venv"
    "$tools/venv/bin/pip" install -q -r tools/clients/requirements.txt
    cp tools/clients/package{,-lock}.json "$tools"
    npm ci --prefix "$tools" --ignore-scripts --no-audit --no-fund --loglevel=error
}

need_client_tools() {
    command -v npm >/dev/null || need_packages nodejs npm
    once "$HOOKFLEET_DEV_DIR/clients" <(cat tools/clients/*) fill_client_tools
}

need_test_tools() {
    need_packages chromium curl jq kcat nginx-light pgbouncer prometheus
    need_example_tools
    need_venv
    need_client_tools
}

need_lint_tools() {
    need_packages clang clang-format clang-tidy libclang-rt-dev git shellcheck
    need_venv
}

# need_conda NAME PACKAGE...: conda-forge packages, in $HOOKFLEET_DEV_DIR/NAME.
need_conda() {
    local prefix=$HOOKFLEET_DEV_DIR/$1 list
    shift
    list=$prefix.packages
    echo "$*" >"$list"
    once "$prefix" "$list" fill_conda "$prefix" "$@"
}

fill_conda() {
    command -v micromamba >/dev/null || die "install micromamba first: it fetches ${*:2}"
    say "installing from conda-forge into $1: ${*:2}"
    rm -rf "$1"
    micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}"
}
