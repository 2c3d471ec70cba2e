/* The recorder's second consumer, which loads the parked topic into the backlog. A record that was
 * read again would revive a row that is finished, so it heeds no position but the one that is
 * stored with the rows. For the loop's thread only. */
#pragma once

#include "common/kafka/stage.h"

struct parked_loader;

/* It works while the stage's loop runs. */
struct parked_loader *parked_loader_start(struct stage *stage, GError **error);

/* Once the process is stopping: runs the loop until its partitions are given up. Call it before
 * stage_close(), and the next after that. */
void parked_loader_finish(struct parked_loader *parked);
void parked_loader_free(struct parked_loader *parked);
