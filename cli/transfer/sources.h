/* Where an import's rows come from. A mistake in a row goes to the plan, and reading goes on; an
 * error means that the source cannot be read at all. */
#pragma once

#include "cli/transfer/plan.h"
#include "common/process/settings.h"

/* Whether the file's name says that it holds JSON. */
bool json_source_is_named(const char *path);

/* `text` is UTF-8, without a byte order mark. */
MUST_CHECK bool csv_source_read(const char *text, struct plan *plan, GError **error);
MUST_CHECK bool json_source_read(const char *text, struct plan *plan, GError **error);

/* Says on standard error what it cannot bring along. */
MUST_CHECK bool svix_source_read(const struct settings *settings, const char *url,
                                 const char *token, struct plan *plan, GError **error);
