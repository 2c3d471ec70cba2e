#!/usr/bin/env bash
# build.sh PREFIX: fills PREFIX with hookfleet and every library that it loads but libc. This is
# the Dockerfile's build stage, kept as a script so that it can be tested without an engine.
# The libraries come from conda-forge because Debian's librdkafka is older than 2.10.1.
set -euo pipefail
prefix=$(readlink -m "$1")
cd "$(dirname "$0")/../.."
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

# curl and jq are for `helm test` and health checks. librdkafka runs kinit for Kerberos.
runtime=('librdkafka>=2.10.1' libcurl openssl libpq protobuf-c libuv c-ares libmicrohttpd json-c
    yajl libzlib libglib libjemalloc ca-certificates curl jq krb5)
# Headers, and the .pc files that other .pc files name.
development=(glib jemalloc zlib expat)
micromamba create -q -y -p "$prefix" --always-copy --override-channels -c conda-forge \
    "${runtime[@]}" "${development[@]}"
# conda-forge lacks libcsv, so it is the system's.
cp -L "$(cc -print-file-name=libcsv.so.3)" "$prefix/lib"

# Installing runs the binary, for its manual page, so it must find the libraries from the start.
PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:$prefix/share/pkgconfig \
    cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=RelWithDebInfo \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_RPATH="$prefix/lib" \
    -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON \
    -DCMAKE_EXE_LINKER_FLAGS="-L$prefix/lib" -DPROTOC_C="$prefix/bin/protoc"
PATH=$prefix/bin:$PATH cmake --build "$build" # protoc finds its C plugin there

micromamba remove -q -y -p "$prefix" "${development[@]}"
rm -rf "${prefix:?}"/{include,man,sbin,share/{doc,gir-1.0,info,locale,man,terminfo}}
find "$prefix" -name '*.a' -delete
find "$prefix/bin" ! -type d ! -name curl ! -name jq ! -name kinit ! -name klist -delete
cmake --install "$build" --strip
