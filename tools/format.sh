# shellcheck shell=bash
# dev: format [FILE...]             rewrites C, Python and the console in the project's style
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
if ((${#console_files[@]})); then
    prettier --write "${console_files[@]}"
fi
