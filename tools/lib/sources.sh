# shellcheck shell=bash
# Sorts source files by language, for `lint` and `format`.

# sources_select [FILE...]: fills a list for each language, such as c_files, from the given files
# and folders, or from all that git does not ignore.
sources_select() {
    local file found=0
    c_files=() shell_files=() python_files=() console_files=() node_files=() go_files=() java_files=()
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
        *.mjs) node_files+=("$file") ;;
        *.go) go_files+=("$file") ;;
        *.java) java_files+=("$file") ;;
        *) continue ;;
        esac
        found=1
    done < <(git ls-files -z --cached --others --exclude-standard -- "$@")
    ((found)) || die "found no source files"
}
