# shellcheck shell=bash
# Sorts source files by language, for `lint` and `format`.

# sources_select [FILE...]: fills c_files, shell_files, python_files and console_files from the
# given files and folders, or from all that git does not ignore.
sources_select() {
    local file
    c_files=() shell_files=() python_files=() console_files=()
    for file; do
        [[ -e $file ]] || die "$file does not exist"
    done
    while IFS= read -r -d '' file; do
        [[ -f $file ]] || continue
        case $file in
        *.c | *.h) c_files+=("$file") ;;
        api/console/*.js | api/console/*.css | api/console/*.html) console_files+=("$file") ;;
        *.py) python_files+=("$file") ;;
        *.sh | dev | .ci/run | packaging/debian/*) shell_files+=("$file") ;;
        esac
    done < <(git ls-files -z --cached --others --exclude-standard -- "$@")
    ((${#c_files[@]} + ${#shell_files[@]} + ${#python_files[@]} + ${#console_files[@]})) ||
        die "found no source files"
}
