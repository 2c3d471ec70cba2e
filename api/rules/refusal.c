#include "api/rules/refusal.h"

#include "common/rules/problem.h"

/* A code is an HTTP status. A field's message is its name, FIELD_END and the problem. */
#define REFUSAL g_quark_from_static_string("refusal")
#define FIELD_REFUSAL g_quark_from_static_string("field refusal")
#define FIELD_END ": "

void refusal_report(GError **error, int status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(REFUSAL, status, format, args));
    va_end(args);
}

void refusal_report_named(GError **error, int status, const char *field, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_prefixed_error(error, g_error_new_valist(FIELD_REFUSAL, status, format, args),
                               "%.100s" FIELD_END, field);
    va_end(args);
}

void refusal_report_cause(GError **error, const char *field)
{
    g_autoptr(GError) cause = g_steal_pointer(error);
    size_t first_word = strcspn(cause->message, " ");
    g_autofree char *subject = g_strndup(cause->message, first_word);
    if (!field || strcmp(field, subject) == 0)
        refusal_report_field(error, subject, "%s", cause->message + first_word + 1);
    else
        refusal_report_field(error, field, "%s", cause->message);
}

int refusal_status(const GError *error)
{
    if (error->domain == REFUSAL || error->domain == FIELD_REFUSAL)
        return error->code;
    if (error_is(error, ERROR_INVALID))
        return 400;
    if (error_is(error, ERROR_TOO_LARGE))
        return 413;
    return error_is(error, ERROR_UNAVAILABLE) ? 503 : 500;
}

bool refusal_is_public(const GError *error)
{
    return error->domain == REFUSAL || refusal_status(error) < 500;
}

json_object *refusal_document(const GError *error)
{
    int status = refusal_status(error);
    const char *vague = status == 503 ? "the database is unavailable or too busy; try again"
                                      : "an internal error, which has been logged";
    json_object *problem = http_problem(status, refusal_is_public(error) ? error->message : vague);
    if (error->domain == FIELD_REFUSAL) {
        size_t size = (size_t)(strstr(error->message, FIELD_END) - error->message);
        json_object_object_add(problem, "field", json_string_of(span_of(error->message, size)));
    }
    return problem;
}
