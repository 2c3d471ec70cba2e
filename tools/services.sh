# shellcheck shell=bash
# dev: services start|stop|status   a private Kafka and PostgreSQL; start prints their settings
source "$(dirname "$0")/lib/common.sh"

[[ ${1:-} != start ]] || need_servers
services "$@"
