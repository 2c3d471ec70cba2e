# shellcheck shell=bash
# dev: up                           runs a local fleet and shows one event go through it
source "$(dirname "$0")/lib/common.sh"

ACCOUNT=demo
STATE=$HOOKFLEET_DEV_DIR/up
children=()

finish() {
    trap '' INT TERM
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

# api METHOD PATH [BODY]: a call with the admin token, acting for the sample account.
api() {
    local options=(-H "Authorization: Bearer $HOOKFLEET_ADMIN_TOKEN") answer
    [[ $2 == /v1/accounts* ]] || options+=(-H "Hookfleet-Account: $ACCOUNT")
    (($# < 3)) || options+=(--json "$3")
    if ! answer=$(curl -sS --noproxy '*' --fail-with-body -m 10 -X "$1" "${options[@]}" "$API$2"); then
        say "$1 $2 failed: $answer"
        return 1
    fi
    echo "$answer"
}

children_run() {
    local child
    for child in "${children[@]}"; do
        kill -0 "$child" 2>/dev/null || return 1
    done
}

# await WHAT COMMAND...
await() {
    local deadline=$((SECONDS + 60))
    until "${@:2}" >/dev/null 2>&1; do
        if ! children_run || ((SECONDS > deadline)); then
            tail -n 20 "$STATE/serve.log" >&2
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
    API=http://$HOOKFLEET_LISTEN
    RECEIVER_PORT=$(services port 8081)
    SECRET=whsec_$(remember webhook-secret random_base64)
}

start_fleet() {
    build/hookfleet migrate
    build/hookfleet serve 2>"$STATE/serve.log" &
    children+=($!)
    build/hookfleet listen --listen "127.0.0.1:$RECEIVER_PORT" --secret "$SECRET" &
    children+=($!)
    await "the fleet" curl -fs --noproxy '*' "http://$HOOKFLEET_OPS_LISTEN/readyz"
    await "the receiver" bash -c ": </dev/tcp/127.0.0.1/$RECEIVER_PORT"
}

# Keeps the sample webhook of an earlier run, pointed at this run's receiver.
register_webhook() {
    local url=http://127.0.0.1:$RECEIVER_PORT/ account
    account=$(remember account.json api POST /v1/accounts "{\"id\": \"$ACCOUNT\"}")
    API_KEY=$(jq -r .apiKey <<<"$account")
    export API_KEY
    WEBHOOK=$(cat "$STATE/webhook" 2>/dev/null || true)
    if [[ -n $WEBHOOK ]] && api PATCH "/v1/webhooks/$WEBHOOK" \
        "{\"url\": \"$url\", \"enabled\": true, \"paused\": false}" >/dev/null; then
        sleep 1 # the time that a change takes to reach the dispatcher
    else
        WEBHOOK=$(api POST /v1/webhooks \
            "{\"url\": \"$url\", \"secret\": \"$SECRET\", \"description\": \"Sample receiver\"}" |
            jq -r .id)
        echo "$WEBHOOK" >"$STATE/webhook"
    fi
    say "webhook $WEBHOOK of account '$ACCOUNT' points at $url"
}

delivered() {
    api GET "/v1/webhooks/$WEBHOOK/deliveries?eventId=$1" |
        jq -e '.data[] | select(.status == "DELIVERED")'
}

send_sample() {
    local id
    id=evt_$(date +%s)
    jq -nc --arg id "$id" --arg account "$ACCOUNT" \
        '{id: $id, type: "invoice.paid", accountId: $account, data: {amount: 4200}}' \
        >"$STATE/event.json"
    say "emitting $(cat "$STATE/event.json")"
    build/hookfleet emit "$STATE/event.json"
    await "the delivery of $id" delivered "$id"
    say "the history has it:"
    delivered "$id"
}

print_next_steps() {
    local name
    for name in HOOKFLEET_{KAFKA_BROKERS,DATABASE_URL,ADMIN_TOKEN,SECRET_KEY} API API_KEY WEBHOOK; do
        printf 'export %s=%q\n' "$name" "${!name}"
    done >"$STATE/env"
    cat <<TEXT

hookfleet is running at $API and logs to ${STATE#"$ROOT"/}/serve.log.
In another terminal, try:

  source ${STATE#"$ROOT"/}/env
  echo '{"type": "user.created", "accountId": "$ACCOUNT"}' | build/hookfleet emit
  curl -H "Authorization: Bearer \$API_KEY" \$API/v1/webhooks/\$WEBHOOK/deliveries
  build/hookfleet --help

Deliveries show up below. Ctrl-C stops the fleet; its data stays for the next ./dev up.
TEXT
}

exec 8>"$STATE.lock"
flock -n 8 || die "./dev up is already running"
need_packages curl jq
build_optimised 8>&-
trap finish EXIT
trap 'exit 0' INT TERM
services_acquire
configure
start_fleet
register_webhook
send_sample
print_next_steps
wait -n "${children[@]}" || true
tail -n 20 "$STATE/serve.log" >&2
die "the fleet or the receiver has exited"
