#!/bin/sh
# generate.sh BINARY: prints the man page. Commands and settings come from --help, so that the
# page cannot fall behind.
set -eu
here=$(dirname "$0")
version=$("$1" --version | cut -d ' ' -f 2)
commands=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\( [a-z-]*\)\{0,1\}\)  .*/\1/p')
help=$(echo "$commands" | xargs -I {} sh -c "\"\$0\" {} --help" "$1")

sed "s/@VERSION@/$version/; /^@COMMANDS@$/,\$d" "$here/hookfleet.1.in"
printf '%s\n' "$help" | sed 's/\\/\\e/g; s/-/\\-/g' | awk -f "$here/help.awk"
sed '1,/^@COMMANDS@$/d' "$here/hookfleet.1.in"
