/* A configuration file as JSON. */
#pragma once

#include "common/base/json.h"

/* Reads one object. Stricter than json-c alone: a repeated key is a mistake too, since one of its
 * values would be ignored. An error gives the line and column. The caller frees the result. */
json_object *config_syntax_parse(const char *text, GError **error);
