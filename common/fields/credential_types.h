/* The types of a webhook's `auth` and `tls`: objects with one secret member, which is masked. They
 * check only the shape, and api/rules/ the rest. No I/O. */
#pragma once

#include "common/fields/field.h"

extern const struct field_type type_auth; /* json_object * */
extern const struct field_type type_tls;  /* json_object * */
