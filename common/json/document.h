/* Reads a JSON text into json-c's objects without losing anything. json-c's own reader rounds long
 * integers, and keeps only the last of two members with one name. No I/O. */
#pragma once

#include "common/base/json.h"
#include "common/json/scanner.h"

#define JSON_DOCUMENT_MAX_DEPTH 64

/* Every number keeps its spelling in json_text(), and half of a surrogate pair becomes U+FFFD. A
 * name that is repeated or holds a NUL is JSON_STOPPED, with the reason in the fault's `detail`.
 * The caller frees `*value`, which is NULL for JSON's null. */
MUST_CHECK bool json_document_read(struct span text, json_object **value, struct json_fault *fault);

/* The same, with the fault in words that start with `name`. */
MUST_CHECK bool json_document_parse(struct span text, const char *name, json_object **value,
                                    GError **error);

/* The same, where no fault needs words: NULL if there is no text, or it cannot be read. */
json_object *json_document_of(const char *text);

/* Extends a place for messages, such as filter.any[0]["/data/id"]. The caller frees the result. */
char *json_place_of_member(const char *place, const char *key);
char *json_place_of_item(const char *place, size_t index);
