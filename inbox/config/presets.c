/* docs/inbox-senders.md says where each entry comes from. */
#include "inbox/config/presets.h"

#define MIB ((size_t)1024 * 1024)

const struct preset presets[] = {
    {
        .name = "stripe",
        .keys = "{'signature': 'hmac', 'signatureHeader': 'Stripe-Signature',"
                " 'signatureFormat': 't={timestamp},v1={hex}'}",
    },
    {
        .name = "github",
        .keys = "{'signature': 'hmac', 'signatureHeader': 'X-Hub-Signature-256',"
                " 'signatureFormat': 'sha256={hex}', 'signedContent': '{body}',"
                " 'idHeader': 'X-GitHub-Delivery', 'typeHeader': 'X-GitHub-Event'}",
        .max_body = 25 * MIB,
    },
    {
        /* Its two headers with UUID in their names do not tell a repeat from a new event. */
        .name = "gitlab",
        .keys = "{'signature': 'token', 'signatureHeader': 'X-Gitlab-Token',"
                " 'idHeader': 'Idempotency-Key', 'typeHeader': 'X-Gitlab-Event'}",
        .max_body = 25 * MIB,
    },
    {
        .name = "shopify",
        .keys = "{'signature': 'hmac', 'signatureHeader': 'X-Shopify-Hmac-Sha256',"
                " 'signatureFormat': '{base64}', 'signedContent': '{body}',"
                " 'idHeader': 'X-Shopify-Webhook-Id', 'typeHeader': 'X-Shopify-Topic',"
                " 'forwardHeaders': ['X-Shopify-Shop-Domain']}",
    },
    {
        .name = "slack",
        .keys = "{'signature': 'hmac', 'signatureHeader': 'X-Slack-Signature',"
                " 'signatureFormat': 'v0={hex}', 'signedContent': 'v0:{timestamp}:{body}',"
                " 'timestampHeader': 'X-Slack-Request-Timestamp',"
                " 'idPointer': '/event_id', 'typePointer': '/event/type'}",
        .dialect = DIALECT_SLACK,
        .second_type_pointer = "/type",
    },
    {
        .name = "svix",
        .keys = "{'headerPrefix': ['svix', 'webhook']}",
    },
    {
        /* A message's sid is in each of its callbacks, so it is the hash that names one. */
        .name = "twilio",
        .keys = "{'signature': 'hmac', 'algorithm': 'sha1', 'signedContent': '{body}',"
                " 'signatureHeader': 'X-Twilio-Signature', 'signatureFormat': '{base64}',"
                " 'typePointer': '/MessageStatus'}",
        .dialect = DIALECT_TWILIO,
        .second_type_pointer = "/CallStatus",
    },
    {
        .name = "meta",
        .keys = "{'signature': 'hmac', 'signatureHeader': 'X-Hub-Signature-256',"
                " 'signatureFormat': 'sha256={hex}', 'signedContent': '{body}',"
                " 'typePointer': '/object'}",
        .dialect = DIALECT_META,
        .max_body = 3 * MIB,
    },
    {0},
};
