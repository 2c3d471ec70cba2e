#include "common/rules/address.h"
#include "tests/fuzz/fuzz.h"

/* Any 16 bytes are an address, which survives being written and can be exempted. */
static void try_address(struct ip_address address)
{
    struct ip_address read;
    g_assert_true(ip_parse(ip_format(&address).text, &read));
    g_assert_cmpmem(&read, sizeof read, &address, sizeof address);
    struct networks *itself = networks_parse(ip_format(&address).text, NULL);
    g_assert_true(ip_is_allowed(&address, itself));
    networks_free(itself);
}

FUZZ
{
    struct ip_address address = {{0}};
    if (!ip_parse(text, &address))
        memcpy(address.bytes, bytes.data, MIN(bytes.size, sizeof address.bytes));
    try_address(address);

    GError *error = NULL;
    struct networks *networks = networks_parse(text, &error);
    if (explained(networks != NULL, &error))
        g_assert_true(ip_is_allowed(&address, networks) >= ip_is_allowed(&address, NULL));
    networks_free(networks);

    struct sockaddr_storage socket;
    if (explained(listen_address_parse(text, &socket, &error), &error))
        g_assert_true(ip_from_socket((struct sockaddr *)&socket, &address));
}
