/* Prints the document of `status --json` for people. */
#pragma once

#include "common/base/json.h"

void status_print_screen(json_object *status);
