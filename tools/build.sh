# shellcheck shell=bash
# dev: build [--sanitize|--current] build/hookfleet, or the one in build-san/ or build-current/
source "$(dirname "$0")/lib/common.sh"

case ${1:-} in
"") build_optimised ;;
--sanitize) build_sanitized ;;
--current) build_current ;;
*) die "usage: ./dev build [--sanitize|--current]" ;;
esac
