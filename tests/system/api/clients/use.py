"""Uses a client that openapi-python-client has made: use.py API_URL KEY WEBHOOK_WITH_HISTORY."""

import json
import sys

from hookfleet_client import AuthenticatedClient, models
from hookfleet_client.api.deliveries import list_deliveries, read_delivery
from hookfleet_client.api.webhooks import (
    change_webhook,
    create_webhook,
    delete_webhook,
    list_webhooks,
    put_webhook,
)

url, key, old = sys.argv[1:]
client = AuthenticatedClient(url, key, raise_on_unexpected_status=True)
settings = models.WebhookSettings(
    url="http://127.0.0.1:9/",
    timeout_seconds=3,
    retry_policy=models.RetryPolicy.BRIEF,
    headers=models.CustomHeaders.from_dict({"X-Team": "billing"}),
)
made = create_webhook.sync(client=client, body=settings)
changed = change_webhook.sync(
    str(made.id), client=client, body=models.WebhookSettings(description="changed")
)
put = put_webhook.sync("mine", client=client, body=settings)
listed = list_webhooks.sync(client=client)
first = list_deliveries.sync(old, client=client).data[0]
detail = read_delivery.sync(old, first.id, client=client)
deleted = delete_webhook.sync_detailed(str(made.id), client=client)
json.dump(
    {
        "secret": made.secret[:6],
        "changed": [changed.description, changed.timeout_seconds, changed.retry_policy],
        "uid": put.uid,
        "listed": len(listed.data),
        "history": [first.event_id, first.status, detail.attempts[0].duration_ms],
        "deleted": deleted.status_code,
    },
    sys.stdout,
)
