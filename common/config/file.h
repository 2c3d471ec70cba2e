/* A configuration file: one JSON object of up to 1 MiB, with no repeated key, in whose strings
 * ${NAME} stands for an environment variable. A mistake is reported with its line or its key, and
 * quotes no secret. */
#pragma once

#include "common/config/node.h"

/* Fills in `result` from the file's object, and reports mistakes with node_fail(). */
typedef void (*config_root_reader)(struct node root, void *result);

/* Returns the owner of all that `read` was given or kept, to free with g_array_unref() when
 * `result` is done with. After a mistake it returns NULL, and `result` must not be used. */
GArray *config_file_read(const char *path, config_root_reader read, void *result, GError **error);

/* The same for a file's content, which is UTF-8. */
GArray *config_text_read(const char *text, config_root_reader read, void *result, GError **error);
