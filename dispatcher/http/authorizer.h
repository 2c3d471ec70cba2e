/* Makes the attempts of webhooks that have `auth`, on top of the transport: it gets each a token,
 * keeps that until shortly before it expires, and answers a 401 with a fresh one and one more try.
 * All of that is one attempt, within one deadline. */
#pragma once

#include "dispatcher/http/transport.h"

struct authorizer;

/* `options` are the transport's. */
struct authorizer *authorizer_new(uv_loop_t *loop, struct transport *transport,
                                  const struct transport_options *options);

/* Only after the transport has been freed, which ends every attempt. */
void authorizer_free(struct authorizer *authorizer);

/* As transport_post(), to which it passes an endpoint that needs no token. */
void authorizer_post(struct authorizer *authorizer, struct endpoint *endpoint,
                     const delivery_t *delivery, void *tag);
