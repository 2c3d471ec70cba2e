/* The id that the API gives to an event which has none. */
#pragma once

#include "common/rules/event.h"

/* Random if `key` is NULL. Otherwise the same key and the same event always give the same id, so
 * that receivers can drop a repeat, and another event under that key gets another id, so that they
 * do not drop that. The caller frees it. */
char *event_id_make(const struct event *event, const char *key);
