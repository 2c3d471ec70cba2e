/* The inbox: takes webhooks and turns them into work done once (docs/inbox.md).
 *
 *   accept ─► store ─► events ─► handler           lookup, pull ─► store
 *                         └─► follow_ups ─► remote, handler
 */
#pragma once

#include "common/process/role.h"

extern const struct role_type inbox_role;
