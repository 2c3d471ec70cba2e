/* Delivery records (proto/records.proto). No I/O. */
#pragma once

#include "common/base/error.h"
#include "common/base/uuid.h"
#include "proto/records.pb-c.h"

typedef Hookfleet__V1__Delivery delivery_t;

/* Reads a record's value, and checks what every role relies on. The caller frees the result. */
delivery_t *delivery_unpack(struct span value, GError **error);
void delivery_free(delivery_t *delivery);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(delivery_t, delivery_free)

/* The caller frees the result. */
GBytes *delivery_pack(const delivery_t *delivery);

struct uuid delivery_webhook(const delivery_t *delivery);

/* A pending result for the delivery as it stands, borrowing from it. */
Hookfleet__V1__Result delivery_result(const delivery_t *delivery);

/* Move the values that release 0.1 does not know to the fields for later ones, and back. */
void result_stow_later_values(Hookfleet__V1__Result *result);
void result_take_later_values(Hookfleet__V1__Result *result);

/* As history has it; NULL for none. */
const char *attempt_error_name(Hookfleet__V1__AttemptError error);

static inline ProtobufCBinaryData binary_of(const void *data, size_t size)
{
    return (ProtobufCBinaryData){size, (uint8_t *)data};
}

/* Protobuf does not tell empty from absent; this gives empty. */
static inline struct span span_of_binary(ProtobufCBinaryData binary)
{
    return span_of(binary.data ? (const char *)binary.data : "", binary.len);
}
