/* OpenTelemetry's standard variables (docs/traces.md). */
#pragma once

#include "common/crypto/trust.h"
#include "common/tracing/context.h"

typedef struct tracing_config {
    char *url;
    GPtrArray *headers;   /* "name: value" lines, then NULL; secret */
    X509_STORE *roots;    /* NULL for the system's */
    GHashTable *resource; /* name -> value */
    struct sampler sampler;
} tracing_config_t;

/* `environment` is as g_get_environ() gives it. NULL with no error if it asks for no spans. An
 * error names the variable, and never quotes a header or the URL. */
struct tracing_config *tracing_config_read(char **environment, GError **error);
void tracing_config_free(struct tracing_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tracing_config_t, tracing_config_free)
