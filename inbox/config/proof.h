/* Reads how a source's requests are shown to be its sender's. */
#pragma once

#include "inbox/config/parts.h"

/* Sets the source's verifiers, or its token. Its dialect must be set. */
void read_proof(struct node node, struct source *source);

/* Sets the URLs that Twilio may have signed. */
void read_public_url(struct node node, struct source *source);
