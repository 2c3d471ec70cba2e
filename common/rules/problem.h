/* RFC 9457 problem documents. */
#pragma once

#include "common/base/json.h"

#define HTTP_PROBLEM_TYPE "application/problem+json"

/* The caller frees it. */
json_object *http_problem(int status, const char *detail);
