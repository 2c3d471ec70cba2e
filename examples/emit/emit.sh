#!/usr/bin/env bash
# Emits one event with kcat, and prints its id once Kafka has it. Needs jq too.
set -euo pipefail
account=${3:?usage: emit.sh BROKERS TOPIC ACCOUNT}
id=evt_$(</proc/sys/kernel/random/uuid)

# kcat makes a record of each line, so the JSON must be on one. With more than one request in
# flight, librdkafka can report a batch as written that the broker refused.
jq -nc --arg id "$id" --arg account "$account" \
    '{id: $id, type: "invoice.paid", accountId: $account, data: {from: "kcat"}}' |
    kcat -P -b "$1" -t "$2" -X acks=all -X enable.idempotence=true -X max.in.flight=1
echo "$id"
