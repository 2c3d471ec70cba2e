/* The inbox: takes webhooks and turns them into work done once (docs/inbox.md).
 *
 *   accept/ ────┐                  ┌─► the application's handler
 *               ├─► store ─► work/ ┤
 *   reconcile/ ─┘                  └─► follow-ups ─► the provider's API, a handler
 *
 * config/ reads the file, rules/ decides without I/O, and live_source.h holds what runs for each
 * source.
 */
#pragma once

#include "common/process/role.h"

extern const struct role_type inbox_role;
