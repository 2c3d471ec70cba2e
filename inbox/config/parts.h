/* Readers for the parts that recur in a source. Those that return a pointer give NULL for an absent
 * node. */
#pragma once

#include "common/config/node.h"
#include "inbox/config/source.h"

#define SIGNATURE_KEYS \
    "signature", "signedContent", "signatureFormat", "signatureHeader", "timestampHeader"

/* From an object that may have SIGNATURE_KEYS. `schemes` lists them, for a message. */
struct signature_options read_signature(struct node object, const char *schemes);

const char *read_header_name(struct node node);
struct retries read_retries(struct node node, const struct retries *fallback);
struct handler *read_handler(struct node node);
struct remote_api *read_provider(struct node node, const struct source *source);
struct hookfleet_lookup *read_hookfleet_lookup(struct node node, const struct source *source);

/* A path at the source's provider, with a place for the subject. */
const char *read_path(struct node node, const struct source *source);
