# shellcheck shell=bash
# dev: up                           runs a local fleet and shows one event go through it
source "$(dirname "$0")/lib/common.sh"

ACCOUNT=demo
SAMPLE="Sample receiver"
STATE=$HOOKFLEET_DEV_DIR/up
BIN=${HOOKFLEET_BIN:-build/hookfleet}
children=()

finish() {
    trap '' HUP INT TERM
    if ((${#children[@]})); then
        kill "${children[@]}" 2>/dev/null || true
        wait "${children[@]}" || true
    fi
    services_release
}

# remember NAME COMMAND...: prints what COMMAND printed on the first run.
remember() {
    if [[ ! -s $STATE/$1 ]]; then
        "${@:2}" >"$STATE/$1.new" || return
        mv "$STATE/$1.new" "$STATE/$1"
    fi
    cat "$STATE/$1"
}

random_base64() {
    head -c 32 /dev/urandom | base64
}

random_secret() {
    echo "whsec_$(random_base64)"
}

# In a session of its own, so that it gets one signal from finish() and not Ctrl-C as well.
start_child() {
    setsid "$BIN" "$@" 8>&- &
    children+=($!)
}

children_run() {
    local child
    for child in "${children[@]}"; do
        kill -0 "$child" 2>/dev/null || return 1
    done
}

# await WHAT COMMAND...
await() {
    local deadline=$((SECONDS + 90))
    until "${@:2}" >/dev/null 2>&1; do
        if ! children_run || ((SECONDS > deadline)); then
            tail -n 20 "$STATE"/*.log >&2
            die "gave up waiting for $1"
        fi
        sleep 0.2
    done
}

configure() {
    mkdir -p "$STATE"
    chmod 700 "$STATE"
    HOOKFLEET_ADMIN_TOKEN=$(remember admin-token random_base64 | tr -dc A-Za-z0-9)
    HOOKFLEET_SECRET_KEY=$(remember secret-key random_base64)
    HOOKFLEET_LISTEN=127.0.0.1:$(services port 8080)
    HOOKFLEET_OPS_LISTEN=127.0.0.1:$(services port 9464)
    export HOOKFLEET_ADMIN_TOKEN HOOKFLEET_SECRET_KEY HOOKFLEET_LISTEN HOOKFLEET_OPS_LISTEN
    export HOOKFLEET_ALLOW_NETWORKS=127.0.0.0/8 HOOKFLEET_PARTITIONS=2
    export HOOKFLEET_API_URL=http://$HOOKFLEET_LISTEN HOOKFLEET_ACCOUNT=$ACCOUNT
    export HOOKFLEET_TOPIC_PREFIX=hookfleet
    RECEIVER=127.0.0.1:$(services port 8081)
    remember webhook-secret random_secret >/dev/null
}

start_fleet() {
    say "starting the fleet and a receiver"
    "$BIN" migrate --log-level warn
    start_child serve 2>"$STATE/serve.log"
    start_child listen --listen "$RECEIVER" --secret-file "$STATE/webhook-secret" \
        2>"$STATE/listen.log"
    await "the fleet" curl -fs --noproxy '*' "http://$HOOKFLEET_OPS_LISTEN/readyz"
    await "the receiver" grep -q listening "$STATE/listen.log"
}

# Keeps the sample webhook of an earlier run, pointed at this run's receiver.
register_webhook() {
    local url=http://$RECEIVER/ sample=(--secret-file "$STATE/webhook-secret" --json)
    "$BIN" accounts show "$ACCOUNT" &>/dev/null || "$BIN" accounts create "$ACCOUNT" --json >/dev/null
    WEBHOOK=$("$BIN" webhooks list --all --json |
        jq -r --arg sample "$SAMPLE" 'first(.data[] | select(.description == $sample)).id')
    if [[ -n $WEBHOOK ]]; then
        "$BIN" webhooks update "$WEBHOOK" --url "$url" --events '' --enabled true --paused false \
            --signature standard "${sample[@]}" >/dev/null
        sleep 1 # the time that a change takes to reach the dispatcher
    else
        WEBHOOK=$("$BIN" webhooks create "$url" --description "$SAMPLE" "${sample[@]}" | jq -r .id)
    fi
    say "webhook $WEBHOOK of the account '$ACCOUNT' points at $url"
}

delivered() {
    "$BIN" deliveries list "$WEBHOOK" --event-id "$1" --status delivered --json | jq -e '.data[0]'
}

send_sample() {
    local id event
    id=evt_$(date +%s)
    event=$(jq -nc --arg id "$id" --arg account "$ACCOUNT" \
        '{id: $id, type: "invoice.paid", accountId: $account, data: {amount: 4200}}')
    say "emitting $id; the receiver prints what it gets"
    "$BIN" emit --json <<<"$event" >/dev/null
    await "the delivery of $id" delivered "$id"
    say "the history has it:"
    "$BIN" deliveries list "$WEBHOOK" --limit 5
}

# What the manual's examples take for granted.
write_env() {
    local name
    for name in HOOKFLEET_{KAFKA_BROKERS,DATABASE_URL,ADMIN_TOKEN,SECRET_KEY,API_URL,ACCOUNT} WEBHOOK; do
        printf 'export %s=%q\n' "$name" "${!name}"
    done
    printf 'export WEBHOOK_SECRET=%q\n' "$(<"$STATE/webhook-secret")"
    printf "export PATH=%q:\$PATH\n" "$(dirname "$(readlink -f "$BIN")")"
}

print_next_steps() {
    local link state=${STATE#"$ROOT"/}
    write_env >"$STATE/env"
    link=$("$BIN" accounts link "$ACCOUNT" --expires-in-seconds 86400)
    cat <<TEXT

hookfleet is running at $HOOKFLEET_API_URL and logs to $state/serve.log.
The console: $link

In another terminal, try:

  source $state/env
  echo '{"type": "user.created", "accountId": "$ACCOUNT"}' | hookfleet emit
  hookfleet deliveries list \$WEBHOOK
  curl -H "Authorization: Bearer \$HOOKFLEET_ADMIN_TOKEN" \$HOOKFLEET_API_URL/v1/accounts
  hookfleet --help

Deliveries show up below. Ctrl-C stops the fleet; its data stays for the next ./dev up.
TEXT
}

exec 8>"$STATE.lock"
flock -n 8 || die "./dev up is already running"
need_packages curl jq
[[ -n ${HOOKFLEET_BIN:-} ]] || build_optimised 8>&-
trap finish EXIT
trap 'exit 0' HUP INT TERM
services_acquire
configure
start_fleet
register_webhook
send_sample
print_next_steps
wait -n "${children[@]}" || true
tail -n 20 "$STATE"/*.log >&2
die "the fleet or the receiver has exited"
