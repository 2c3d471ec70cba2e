# shellcheck shell=bash
# The builds: build/ (optimised), build-san/ (ASan and UBSan), build-current/ (the same, against the
# newest librdkafka and libcurl), and the last release.

# What upgrades are tested from, and what benchmarks compare with.
RELEASE=bf29572

# Paths relative to the checkout let several checkouts share one cache.
export CCACHE_BASEDIR=$ROOT CCACHE_NOHASHDIR=1

# cmake_configure DIR OPTION...: configures DIR on first use.
cmake_configure() {
    local dir=$1 options=("${@:2}")
    need_build_tools
    if [[ ! -f $dir/build.ninja ]]; then
        if command -v ccache >/dev/null; then
            options+=(-DCMAKE_C_COMPILER_LAUNCHER=ccache)
        fi
        cmake -S . -B "$dir" -G Ninja --log-level=WARNING -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
            "${options[@]}" >&2
    fi
}

# Builds all, or $TARGET. Commands that run side by side share a build, so they take turns at it.
cmake_build() {
    mkdir -p "$1"
    (
        flock 9
        cmake_configure "$@"
        cmake --build "$1" --target "${TARGET:-all}" >&2
    ) 9>"$1/lock"
}

build_optimised() {
    cmake_build build -DCMAKE_BUILD_TYPE=RelWithDebInfo
}

build_sanitized() {
    cmake_build build-san -DCMAKE_BUILD_TYPE=Debug -DHOOKFLEET_SANITIZE=ON
}

build_current() {
    local prefix=$HOOKFLEET_DEV_DIR/current
    # The -dev halves of librdkafka's dependencies are there because its .pc file names them.
    need_conda current librdkafka libcurl zlib zstd lz4-c
    PKG_CONFIG_PATH=$prefix/lib/pkgconfig cmake_build build-current \
        -DCMAKE_BUILD_TYPE=Debug -DHOOKFLEET_SANITIZE=ON \
        -DCMAKE_EXE_LINKER_FLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib"
}

fill_released() {
    local prefix=$HOOKFLEET_DEV_DIR/released
    git cat-file -e "$RELEASE^{commit}" || die "this clone lacks the release, $RELEASE: git fetch --unshallow"
    say "building the release, $RELEASE, into $prefix"
    rm -rf "$prefix"
    mkdir -p "$prefix/source"
    git archive "$RELEASE" | tar -x -C "$prefix/source"
    (cd "$prefix/source" && TARGET=hookfleet build_optimised)
    mv "$prefix/source/build/hookfleet" "$prefix"
    rm -r "$prefix/source"
}

# Leaves $HOOKFLEET_DEV_DIR/released/hookfleet.
need_released() {
    once "$HOOKFLEET_DEV_DIR/released" <(echo "$RELEASE") fill_released
}
