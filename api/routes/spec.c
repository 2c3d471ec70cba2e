/* GET /openapi.yaml, from the copy that is compiled in. */
#include "api/routes/routes.h"

#include "common/base/embedded.h"

extern const struct embedded_file api_spec[];

bool spec_read(struct call *call, GError **error G_GNUC_UNUSED)
{
    call_respond(call, 200, "application/yaml", span_of(api_spec->data, api_spec->size));
    return true;
}
