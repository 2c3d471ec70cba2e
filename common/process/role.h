/* A role is one thread's worth of work, such as the dispatcher, and what it says of its health.
 * runner.h runs them. */
#pragma once

#include "common/process/settings.h"

struct role;

struct role_type {
    const char *name;
    /* Works until process_stopping(), then drains and returns. A failure stops the process. */
    bool (*run)(struct role *role, const struct settings *settings, GError **error);
};

/* `name` must be a literal. */
struct role *role_new(const char *name);
void role_free(struct role *role);

/* The rest is safe from any thread. */

const char *role_name(const struct role *role);

/* Says that the role's loop is turning. /healthz fails after a minute without it, so call it while
 * waiting for Kafka or PostgreSQL too. */
void role_beat(struct role *role);

/* Says that the role lacks `what` ("Kafka", "PostgreSQL"), or has it again. Changes are logged, and
 * /readyz gives the reason. `what` must be a literal. */
void role_lacks(struct role *role, const char *what, const char *why);
void role_has(struct role *role, const char *what);

/* As role_lacks(), for a role that is still of use without it: /readyz says so, and passes. */
void role_does_without(struct role *role, const char *what, const char *why);

/* Ends start-up. From here the role is ready whenever it lacks nothing that it needs. */
void role_started(struct role *role);

/* Each appends a line to `report` for each thing that is amiss, and says if the role passes. */
bool role_check_health(struct role *role, GString *report);
bool role_check_readiness(struct role *role, GString *report);

/* Brings the gauges that say the same up to date. */
void role_update_metrics(struct role *role);
