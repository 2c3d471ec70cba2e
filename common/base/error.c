#include "common/base/error.h"

static GQuark error_domain(void)
{
    return g_quark_from_static_string("hookfleet");
}

void error_report(GError **error, enum error_code code, const char *format, ...)
{
    if (!error)
        return;
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(error_domain(), (int)code, format, args));
    va_end(args);
}

bool error_is(const GError *error, enum error_code code)
{
    return g_error_matches(error, error_domain(), (int)code);
}
