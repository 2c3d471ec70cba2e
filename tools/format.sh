# shellcheck shell=bash
# dev: format [FILE...]             rewrites C, Python, JavaScript and Go in the project's style
source "$(dirname "$0")/lib/common.sh"
source tools/lib/console.sh
source tools/lib/sources.sh

need_lint_tools
sources_select "$@"
if ((${#c_files[@]})); then
    clang-format -i "${c_files[@]}"
fi
if ((${#python_files[@]})); then
    "$VENV/bin/ruff" check -q --select I --fix "${python_files[@]}"
    "$VENV/bin/ruff" format -q "${python_files[@]}"
fi
if ((${#console_files[@]} + ${#node_files[@]})); then
    prettier --write "${console_files[@]}" "${node_files[@]}"
fi
if ((${#go_files[@]})); then
    need_example_tools
    gofmt -w "${go_files[@]}"
fi
