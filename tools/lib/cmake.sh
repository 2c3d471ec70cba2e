# shellcheck shell=bash
# The three builds: build/ (optimised), build-san/ (ASan and UBSan) and build-current/ (the same,
# against the newest librdkafka and libcurl).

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

cmake_build() {
    cmake_configure "$@"
    cmake --build "$1" >&2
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
