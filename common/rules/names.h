/* Short names for the enumerations that protobuf-c generates. */
#pragma once

#include "proto/records.pb-c.h"

#define STATUS(name) HOOKFLEET__V1__STATUS__STATUS_##name
#define REASON(name) HOOKFLEET__V1__REASON__REASON_##name
#define ATTEMPT_ERROR(name) HOOKFLEET__V1__ATTEMPT_ERROR__ATTEMPT_ERROR_##name
