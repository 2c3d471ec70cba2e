# shellcheck shell=bash
# What `helm test` runs. It uses only what the hookfleet image holds.
set -euo pipefail

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# request METHOD PATH [CURL OPTION...]: as the operator, for the test's account. The token goes
# through a pipe, so that no process list shows it.
request() {
    local account=(-H "Hookfleet-Account: $ACCOUNT")
    [[ $2 == /v1/webhooks* ]] || account=()
    printf 'Authorization: Bearer %s\n' "$(tr -d '\r\n' <"$HOOKFLEET_ADMIN_TOKEN_FILE")" |
        curl -sS --noproxy '*' -m 20 -H @- "${account[@]}" -X "$1" "${@:3}" "$API_URL$2"
}

api() {
    local answer
    answer=$(request "$@" --fail-with-body) || fail "$1 $2: $answer"
    echo "$answer"
}

clean_up() {
    [[ -z ${webhook:-} ]] || request DELETE "/v1/webhooks/$webhook" >/dev/null || true
    [[ -z ${receiver:-} ]] || kill "$receiver" || true
    wait
}

create_webhook() {
    local secret body
    secret=whsec_$(head -c 32 /dev/urandom | base64)
    if [[ -z $RECEIVER_URL ]]; then
        [[ $RECEIVER_HOST != *:* ]] || RECEIVER_HOST=[$RECEIVER_HOST]
        RECEIVER_URL=http://$RECEIVER_HOST:${RECEIVER_PORT:?}/
        hookfleet listen --listen "$HOOKFLEET_LISTEN" --secret "$secret" &
        receiver=$!
    fi
    request GET "/v1/accounts/$ACCOUNT" --fail >/dev/null 2>&1 ||
        api POST /v1/accounts --json "{\"id\": \"$ACCOUNT\"}" >/dev/null
    body=$(jq -n --arg url "$RECEIVER_URL" --arg secret "$secret" \
        '{$url, $secret, events: ["helm.test"], description: "helm test"}')
    webhook=$(api POST /v1/webhooks --json "$body" | jq -r .id)
}

deliver_event() {
    local event delivery='{}' deliveries=/v1/webhooks/$webhook/deliveries
    event=$(api POST /v1/events --json "{\"type\": \"helm.test\", \"accountId\": \"$ACCOUNT\"}" |
        jq -r .id)
    while ((SECONDS < TIMEOUT)); do
        delivery=$(api GET "$deliveries?eventId=$event" | jq '.data[0] // {}')
        case $(jq -r .status <<<"$delivery") in
        DELIVERED)
            echo "PASSED: event $event was delivered and recorded"
            return
            ;;
        FAILED | SKIPPED) break ;;
        esac
        sleep 0.5
    done
    [[ $delivery != '{}' ]] ||
        fail "no delivery was recorded in $TIMEOUT s: see the producer's and the recorder's logs"
    fail "not delivered: $(api GET "$deliveries/$(jq -r .id <<<"$delivery")")"
}

# The test holds no source's secret, so this shows only that a ready inbox answers.
check_inbox() {
    local status
    status=$(curl -sS --noproxy '*' -m 20 -o /dev/null -w '%{http_code}' --json '{}' \
        "$INBOX_URL/in/helm-test-no-such-source") || fail "the inbox cannot be reached"
    [[ $status == 404 ]] || fail "the inbox answered $status for an unknown source"
    echo "PASSED: the inbox answers"
}

trap clean_up EXIT
if [[ -n ${API_URL:-} ]]; then
    create_webhook
    deliver_event
fi
if [[ -n ${INBOX_URL:-} ]]; then
    check_inbox
fi
