/* Reads the keys of a source that describe its sender: how it signs, and where in a request an
 * event's parts are. */
#pragma once

#include "inbox/config/parts.h"

#define MAX_BODY_LIMIT (INT64_C(32) * 1024 * 1024)

#define SENDER_KEYS \
    "preset", "secrets", SIGNATURE_KEYS, "algorithm", "headerPrefix", "verifyToken", "publicUrl", \
        "idPointer", "idHeader", "typePointer", "typeHeader", "subjectPointer", "subjectHeader", \
        "itemsPointer", "maxBodyBytes"

/* Adds to the node the keys that its preset fills in. `max_body` is the file's own. */
void read_sender(struct node node, size_t max_body, struct source *source);

/* Call once the handler is read. */
void read_forward_headers(struct node list, struct source *source);
