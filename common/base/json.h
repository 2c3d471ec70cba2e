/* Small additions to json-c, which reads and writes every document but events. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#include <json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Compact text, owned by `value` until it is changed or freed. */
const char *json_text(json_object *value);

/* A string with bad UTF-8 and NULs replaced; JSON's null for an absent span. */
json_object *json_string_of(struct span bytes);

/* Each adds a member to an object. NULL text, and an instant of 0, become null. */
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_int(json_object *object, const char *key, int64_t number);
void json_set_bool(json_object *object, const char *key, bool flag);
void json_set_time(json_object *object, const char *key, int64_t instant);

/* Adds `key` if the bytes are absent or UTF-8, else `key`Base64. */
void json_set_bytes(json_object *object, const char *key, struct span bytes);

/* A member's text, or NULL if it is absent or null. It belongs to `object`. */
const char *json_get_text(json_object *object, const char *key);

/* Reads what json_set_bytes() wrote; NULL if it is absent. The caller frees it. */
GBytes *json_get_bytes(json_object *object, const char *key);
