#include "common/rules/problem.h"

#include <microhttpd.h>

json_object *http_problem(int status, const char *detail)
{
    json_object *problem = json_object_new_object();
    json_set_text(problem, "type", "about:blank");
    json_set_text(problem, "title", MHD_get_reason_phrase_for(status));
    json_set_int(problem, "status", status);
    json_set_text(problem, "detail", detail);
    return problem;
}
