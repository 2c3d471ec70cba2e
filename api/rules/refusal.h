/* Errors that are answers: what is wrong with a request, and the status that says so. */
#pragma once

#include "common/base/json.h"

void refusal_report(GError **error, int status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* One that names a member, a parameter or a header. */
void refusal_report_named(GError **error, int status, const char *field, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define refusal_report_field(error, ...) refusal_report_named(error, 400, __VA_ARGS__)

/* Turns a shared rule's error into a refusal of `field`, or of its first word if that is NULL. */
void refusal_report_cause(GError **error, const char *field);

/* The same, yielding false: `return refuse(error, 404, "...")`. */
#define refuse(...) (refusal_report(__VA_ARGS__), error_failed())
#define refuse_field(...) (refusal_report_field(__VA_ARGS__), error_failed())
#define refuse_conflict(error, ...) (refusal_report_named(error, 409, __VA_ARGS__), error_failed())
#define refusal_blame(...) (refusal_report_cause(__VA_ARGS__), error_failed())

/* The status for any error. */
int refusal_status(const GError *error);

/* Whether the error's own words are meant for the caller, and not for the log. */
bool refusal_is_public(const GError *error);

/* The RFC 9457 document for any error. The caller frees it. */
json_object *refusal_document(const GError *error);
