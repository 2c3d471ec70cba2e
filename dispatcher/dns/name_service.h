/* Carries out searches (search.h) with c-ares on the event loop, so that a slow name server never
 * blocks it. It remembers nothing. */
#pragma once

#include "common/process/loop.h"
#include "common/process/settings.h"
#include "dispatcher/dns/search.h"

struct name_service;

/* `found` gets the tag that was given to name_service_find(). */
struct name_service *name_service_new(uv_loop_t *loop, const struct settings *settings,
                                      void (*found)(void *tag, const struct resolution *resolution),
                                      GError **error);

/* Searches that are under way end without a word. */
void name_service_free(struct name_service *service);

/* `found` may be called before this returns. */
void name_service_find(struct name_service *service, const char *host, void *tag);
