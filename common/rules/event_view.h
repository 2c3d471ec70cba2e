/* An event as webhooks' filters and templates see it (docs/filters.md). Its body is scanned when
 * one of them first needs it, and never again. No I/O.
 *
 *     webhook_want(webhook, set);                      for each webhook, in advance
 *     g_auto(event_view_t) view = event_view_of(id, type, body, attributes, set);
 *     if (webhook_lets_through(webhook, &view)) ...
 */
#pragma once

#include "common/fields/webhook.h"

#define RENDERED_CONTENT_TYPE "application/json"

/* Borrows all that it is given. */
typedef struct event_view {
    struct event_parts parts;
    const char *attributes; /* may be NULL */

    GPtrArray *decoded; /* private */
} event_view_t;

/* `pointers` may be NULL only if no webhook that is asked has a filter or a template. */
struct event_view event_view_of(const char *id, const char *type, struct span body,
                                const char *attributes, const struct pointer_set *pointers);
void event_view_clear(struct event_view *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(event_view_t, event_view_clear)

/* Adds the pointers of its filter and its template to the set with which events will be read. */
void webhook_want(const struct webhook *webhook, struct pointer_set *set);

/* A set for this webhook alone. The caller frees it. */
struct pointer_set *webhook_pointers(const struct webhook *webhook);

/* Whether the event passes its filter, if it has one, and is no notice that is kept from it. */
bool webhook_lets_through(const struct webhook *webhook, struct event_view *view);

static inline bool webhook_has_template(const struct webhook *webhook)
{
    return webhook->template.text != NULL;
}

/* What its template makes of the event. After an error, nothing may be sent. The caller frees the
 * result. */
GBytes *webhook_render(const struct webhook *webhook, struct event_view *view, GError **error);

/* The id under which history keeps what a template made for a delivery. */
struct uuid rendered_body_id(const struct uuid *delivery);
