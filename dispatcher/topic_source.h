/* The deliveries topic as a source of tasks. A task's receipt is its record's ticket. */
#pragma once

#include "common/kafka/stage.h"
#include "dispatcher/task.h"

struct topic_source;

/* It must outlive its tasks, and the stage must outlive it. */
struct topic_source *topic_source_new(struct stage *stage, const struct settings *settings);
void topic_source_free(struct topic_source *source);

/* Reads one record; false if there is none for now. Sets `task` to one that the caller must end, or
 * to NULL if the record was unusable and has gone to the dead topic. */
bool topic_source_read(struct topic_source *source, struct task **task, int64_t now);
