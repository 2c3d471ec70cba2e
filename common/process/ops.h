/* The server for operators' tools: /metrics, /healthz and /readyz. */
#pragma once

#include "common/base/error.h"

struct ops;

/* `roles` holds `struct role *`, and must outlive the server. */
struct ops *ops_start(const char *listen, GPtrArray *roles, GError **error);
void ops_stop(struct ops *ops);
