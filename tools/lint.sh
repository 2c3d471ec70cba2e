# shellcheck shell=bash
# dev: lint [FILE...]               clang-format, clang-tidy, shellcheck, ruff, tsc, ESLint,
# dev:                              Prettier, go vet, javac and the rules on includes
source "$(dirname "$0")/lib/common.sh"
source tools/lib/console.sh
source tools/lib/sources.sh

ROLES=(producer dispatcher scheduler recorder api bridge inbox)
failed=()

# check NAME COMMAND...: goes on after a failure, so that one run shows everything.
check() {
    say "$1"
    "${@:2}" || failed+=("$1")
}

# A role includes common/ and proto/, never another role or cli/; common/ includes none of them.
layering() {
    local file owner other status=0
    for file; do
        owner=${file%%/*}
        [[ " common ${ROLES[*]} " == *" $owner "* ]] || continue
        for other in "${ROLES[@]}" cli; do
            [[ $other != "$owner" ]] || continue
            if grep -HnE "^\s*#\s*include\s*[\"<](\.\./)*$other/" "$file"; then
                say "$owner/ must not include $other/"
                status=1
            fi
        done
    done
    return $status
}

# A module is a source file with its header. tsort names the members of any circle.
no_include_circles() {
    { grep -HoP '^#include "\K[^"]+(?=\.h")' "$@" || true; } | sed 's/\.[ch]:/ /' | tsort >/dev/null
}

# Headers are checked through the sources that include them.
tidy() {
    printf '%s\n' "$@" | sed -n '/\.c$/p' |
        xargs -r -d '\n' -n 1 -P "$(nproc)" clang-tidy -p build-san --quiet \
            --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
}

go_is_formatted() {
    ! gofmt -d "$@" 2>&1 | grep .
}

go_vet() (
    cd examples/emit/go && go vet
)

java_compiles() {
    javac -Xlint:all,-path -Werror -proc:none -cp "$HOOKFLEET_DEV_DIR/kafka-jars/*" \
        -d "$HOOKFLEET_DEV_DIR/classes" "$@"
}

need_lint_tools
sources_select "$@"
if ((${#c_files[@]})); then
    check clang-format clang-format --dry-run --Werror "${c_files[@]}"
    check layering layering "${c_files[@]}"
    check "circles of includes" no_include_circles "${c_files[@]}"
    build_sanitized # clang-tidy needs the generated headers and the compile commands
    check clang-tidy tidy "${c_files[@]}"
fi
if ((${#shell_files[@]})); then
    check shellcheck shellcheck "${shell_files[@]}"
fi
if ((${#python_files[@]})); then
    check "ruff check" "$VENV/bin/ruff" check -q "${python_files[@]}"
    check "ruff format" "$VENV/bin/ruff" format -q --diff "${python_files[@]}"
fi
if ((${#console_files[@]})); then
    check prettier prettier --check "${console_files[@]}"
    check tsc node_tool tsc -p tools/console
    check eslint node_tool eslint -c tools/console/eslint.config.cjs --max-warnings=0 api/console
fi
if ((${#node_files[@]})); then
    check prettier prettier --check "${node_files[@]}"
    check eslint node_tool eslint -c tools/console/eslint.config.cjs --max-warnings=0 "${node_files[@]}"
fi
if ((${#go_files[@]})); then
    need_example_tools
    check gofmt go_is_formatted "${go_files[@]}"
    check "go vet" go_vet
fi
if ((${#java_files[@]})); then
    need_example_tools
    need_kafka_jars
    check javac java_compiles "${java_files[@]}"
fi
((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
