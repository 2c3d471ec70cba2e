#include "common/http/mailbox.h"

#include <sys/eventfd.h>
#include <unistd.h>

void mailbox_init(struct mailbox *mailbox)
{
    g_mutex_init(&mailbox->lock);
    g_queue_init(&mailbox->items);
    mailbox->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void mailbox_clear(struct mailbox *mailbox)
{
    g_mutex_clear(&mailbox->lock);
    close(mailbox->fd);
}

void mailbox_post(struct mailbox *mailbox, void *item)
{
    /* Woken under the lock, since the mailbox may be gone once that is released. */
    g_mutex_lock(&mailbox->lock);
    if (g_queue_is_empty(&mailbox->items))
        mailbox_wake(mailbox);
    g_queue_push_tail(&mailbox->items, item);
    g_mutex_unlock(&mailbox->lock);
}

void mailbox_wake(struct mailbox *mailbox)
{
    eventfd_write(mailbox->fd, 1);
}

GQueue mailbox_take(struct mailbox *mailbox)
{
    eventfd_t count = 0;
    eventfd_read(mailbox->fd, &count);
    g_mutex_lock(&mailbox->lock);
    GQueue items = mailbox->items;
    g_queue_init(&mailbox->items);
    g_mutex_unlock(&mailbox->lock);
    return items;
}
