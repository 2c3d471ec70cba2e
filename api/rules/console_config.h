/* CONSOLE_CONFIG: how an operator makes the console its own (docs/console.md). No I/O. */
#pragma once

#include "common/base/error.h"

typedef struct console_config {
    char *brand; /* JSON for the page: name, logo, color and returnUrl, each of which may be null */
    char *policy; /* its Content-Security-Policy */
} console_config_t;

/* `text` is the file's, or NULL if there is none. An error names the key at fault. */
struct console_config *console_config_read(const char *text, GError **error);
void console_config_free(struct console_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(console_config_t, console_config_free)
