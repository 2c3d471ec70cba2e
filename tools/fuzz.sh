# shellcheck shell=bash
# dev: fuzz [SECONDS [NAME...]]     libFuzzer on each parser: a short seeded run, or for SECONDS
source "$(dirname "$0")/lib/common.sh"

limit=(-seed=1 -runs=30000)
if (($#)); then
    [[ $1 =~ ^[1-9][0-9]*$ ]] || die "usage: ./dev fuzz [SECONDS [NAME...]]"
    limit=(-max_total_time="$1")
fi
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(basename -s .txt tests/fuzz/seeds/*.txt)

# fuzz NAME: each line of its seed file is one input, with escapes as in printf's %b.
fuzz() {
    local work=build-fuzz/runs/$1 line count=0
    rm -rf "$work/corpus"
    mkdir -p "$work/corpus"
    while IFS= read -r line; do
        count=$((count + 1))
        printf '%b' "$line" >"$work/corpus/seed-$count"
    done <"tests/fuzz/seeds/$1.txt"
    if ! G_SLICE=always-malloc G_DEBUG=fatal-criticals "build-fuzz/tests/fuzz/fuzz_$1" "${limit[@]}" \
        -dict=tests/fuzz/tokens.dict -max_len=1024 -timeout=30 \
        -artifact_prefix="$work/" "$work/corpus" 2>"$work/log"; then
        tail -n 60 "$work/log" >&2
        die "$1 failed; to repeat it, give build-fuzz/tests/fuzz/fuzz_$1 the file named above"
    fi
    say "$1: $(tail -n 1 "$work/log")"
}

need_packages clang libclang-rt-dev
CC=clang cmake_configure build-fuzz -DHOOKFLEET_SANITIZE=ON -DHOOKFLEET_FUZZ=ON
cmake --build build-fuzz --target "${names[@]/#/fuzz_}" >&2
for name in "${names[@]}"; do
    fuzz "$name"
done
