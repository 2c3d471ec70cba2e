# shellcheck shell=bash
# The development Kafka and PostgreSQL, as the commands see them. tools/services/ runs them.

services() {
    python3 -m tools.services "$@"
}

# Exports HOOKFLEET_KAFKA_BROKERS and HOOKFLEET_DATABASE_URL, starting the servers if need be.
# A command that calls this must call services_release on exit.
services_acquire() {
    local exports
    need_servers
    services status >/dev/null || SERVICES_ARE_OURS=1
    exports=$(services start)
    eval "$exports"
}

# Stops the servers, unless they were running before services_acquire.
services_release() {
    [[ -z ${SERVICES_ARE_OURS:-} ]] || services stop
}
