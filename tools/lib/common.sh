# shellcheck shell=bash
# What every command starts with: strict mode, the checkout as working directory, the helpers.
set -euo pipefail

ROOT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
HOOKFLEET_DEV_DIR=$(readlink -m "${HOOKFLEET_DEV_DIR:-$ROOT/.dev}")
export HOOKFLEET_DEV_DIR
mkdir -p "$HOOKFLEET_DEV_DIR"
cd "$ROOT"

# Progress goes to stderr, so that `eval "$(./dev services start)"` works.
say() { echo "dev: $*" >&2; }

die() {
    say "$@"
    exit 1
}

source tools/lib/install.sh
source tools/lib/cmake.sh
source tools/lib/services.sh
