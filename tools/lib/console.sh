# shellcheck shell=bash
# The linters and the formatter for JavaScript. They need Node; the build does not.

NODE_TOOLS=$HOOKFLEET_DEV_DIR/node

fill_node_tools() {
    say "installing tools/console/package-lock.json into $NODE_TOOLS"
    mkdir -p "$NODE_TOOLS"
    cp tools/console/package{,-lock}.json "$NODE_TOOLS"
    npm ci --prefix "$NODE_TOOLS" --ignore-scripts --no-audit --no-fund --loglevel=error
}

# node_tool NAME ARGUMENT...
node_tool() {
    command -v npm >/dev/null || need_packages nodejs npm
    once "$NODE_TOOLS" tools/console/package-lock.json fill_node_tools
    NODE_PATH=$NODE_TOOLS/node_modules "$NODE_TOOLS/node_modules/.bin/$1" "${@:2}"
}

prettier() {
    node_tool prettier --print-width=100 --object-wrap=collapse --log-level=warn "$@"
}
