/* Work that waits for one of a few workers. Its owners take turns, and none holds more workers than
 * are left free, so there is one for the next owner. No I/O, and no lock of its own. */
#pragma once

#include <glib.h>

struct fair_queue;
struct fair_owner;

struct fair_queue *fair_queue_new(guint workers);
void fair_queue_free(struct fair_queue *queue); /* it must be empty */

void fair_queue_push(struct fair_queue *queue, const char *owner, void *work);

/* What a free worker should do now, or NULL. After it, give `owner` to fair_queue_finish(). */
void *fair_queue_pop(struct fair_queue *queue, struct fair_owner **owner);
void fair_queue_finish(struct fair_queue *queue, struct fair_owner *owner);
