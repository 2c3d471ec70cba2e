/* Hands things from any thread to one that sleeps in poll(). */
#pragma once

#include <glib.h>

struct mailbox {
    int fd; /* readable when there may be something to take */
    GMutex lock;
    GQueue items;
};

/* `fd` is -1 after a failure, and errno says why. Clear the mailbox either way. */
void mailbox_init(struct mailbox *mailbox);
void mailbox_clear(struct mailbox *mailbox);

/* The reader may clear the mailbox as soon as it has taken this item. */
void mailbox_post(struct mailbox *mailbox, void *item);

void mailbox_wake(struct mailbox *mailbox);

/* Everything that has been posted, oldest first. The caller empties the queue. */
GQueue mailbox_take(struct mailbox *mailbox);
