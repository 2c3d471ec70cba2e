/* Replays dead records that the bridge could not map. Their own topic has other readers, and may be
 * on another cluster, so they are mapped here, by the bridge's file, and go on as events. */
#pragma once

#include "cli/dead/reader.h"

typedef struct bridged_replay bridged_replay_t;

/* Borrows the settings, and reads the bridge's file if they name one. A mistake in it stands
 * only in the way of the bridge's records. */
struct bridged_replay *bridged_replay_new(const struct settings *settings);
void bridged_replay_free(struct bridged_replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bridged_replay_t, bridged_replay_free)

/* Sends the record's event, or nothing if its source now passes it over. If it still cannot be
 * mapped, this succeeds and sets `obstacle`. */
MUST_CHECK bool bridged_replay_send(struct bridged_replay *replay, const struct dead_record *record,
                                    struct blocking_writer *writer, GError **obstacle,
                                    GError **error);
