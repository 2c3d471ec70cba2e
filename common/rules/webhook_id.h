/* An event's id as it travels in the webhook-id header, and back. The caller frees each result. */
#pragma once

char *webhook_id_encode(const char *id);

/* A header that hookfleet would not have written stands for itself. */
char *webhook_id_decode(const char *header);
