#include "common/rules/address.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <string.h>

#define V4_OFFSET 12
#define V4_PREFIX (8 * V4_OFFSET)
#define ALL_BITS 128

struct network {
    struct ip_address first;
    unsigned bits;
};

struct networks {
    size_t count;
    struct network items[];
};

// clang-format off
#define V4(a, b, c, d, bits) {{{[10] = 0xff, 0xff, a, b, c, d}}, V4_PREFIX + (bits)}
#define V6(a, b, bits) {{{(a) >> 8, (a) & 0xff, (b) >> 8, (b) & 0xff}}, bits}
// clang-format on

static const struct network all_v4 = V4(0, 0, 0, 0, 0);
static const struct network global_v6 = V6(0x2000, 0, 3);
static const struct network nat64 = V6(0x64, 0xff9b, 96);
static const struct network six_to_four = V6(0x2002, 0, 16);

/* What is not public within IPv4 and global_v6. */
static const struct network reserved[] = {
    V4(0, 0, 0, 0, 8),        /* this host */
    V4(10, 0, 0, 0, 8),       /* private */
    V4(100, 64, 0, 0, 10),    /* carrier NAT */
    V4(127, 0, 0, 0, 8),      /* loopback */
    V4(168, 63, 129, 16, 32), /* Azure's host agent, which only looks public */
    V4(169, 254, 0, 0, 16),   /* link-local, with cloud metadata */
    V4(172, 16, 0, 0, 12),    /* private */
    V4(192, 0, 0, 0, 24),     /* protocol assignments */
    V4(192, 0, 2, 0, 24),     /* documentation */
    V4(192, 88, 99, 0, 24),   /* 6to4 relays */
    V4(192, 168, 0, 0, 16),   /* private */
    V4(198, 18, 0, 0, 15),    /* benchmarking */
    V4(198, 51, 100, 0, 24),  /* documentation */
    V4(203, 0, 113, 0, 24),   /* documentation */
    V4(224, 0, 0, 0, 3),      /* multicast, reserved and broadcast */
    V6(0x2001, 0, 23),        /* protocol assignments, with Teredo */
    V6(0x2001, 0xdb8, 32),    /* documentation */
    V6(0x3fff, 0, 20),        /* documentation */
};

static bool network_holds(const struct network *network, const struct ip_address *address)
{
    unsigned whole = network->bits / 8;
    unsigned rest = network->bits % 8;
    return memcmp(network->first.bytes, address->bytes, whole) == 0 &&
           (rest == 0 || (network->first.bytes[whole] ^ address->bytes[whole]) >> (8 - rest) == 0);
}

static bool any_holds(const struct network *networks, size_t count,
                      const struct ip_address *address)
{
    for (size_t i = 0; i < count; i++) {
        /* ::/0 spans the mapped addresses, but whoever writes it does not mean IPv4. */
        bool same_family = networks[i].bits >= V4_PREFIX || !ip_is_v4(address);
        if (same_family && network_holds(&networks[i], address))
            return true;
    }
    return false;
}

static struct ip_address ip_of_v4(const void *bytes)
{
    struct ip_address address = all_v4.first;
    memcpy(address.bytes + V4_OFFSET, bytes, sizeof(struct in_addr));
    return address;
}

bool ip_parse(const char *text, struct ip_address *address)
{
    *address = all_v4.first;
    return inet_pton(AF_INET, text, address->bytes + V4_OFFSET) == 1 ||
           inet_pton(AF_INET6, text, address->bytes) == 1;
}

bool ip_from_socket(const struct sockaddr *socket, struct ip_address *address)
{
    const char *bytes = (const char *)socket;
    if (socket->sa_family == AF_INET)
        *address = ip_of_v4(bytes + offsetof(struct sockaddr_in, sin_addr));
    else if (socket->sa_family == AF_INET6)
        memcpy(address, bytes + offsetof(struct sockaddr_in6, sin6_addr), sizeof *address);
    else
        return false;
    return true;
}

bool ip_is_v4(const struct ip_address *address)
{
    return network_holds(&all_v4, address);
}

struct ip_text ip_format(const struct ip_address *address)
{
    struct ip_text out;
    if (ip_is_v4(address))
        inet_ntop(AF_INET, address->bytes + V4_OFFSET, out.text, sizeof out.text);
    else
        inet_ntop(AF_INET6, address->bytes, out.text, sizeof out.text);
    return out;
}

static bool network_parse(const char *text, struct network *network)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    if (!parts[0] || !ip_parse(parts[0], &network->first))
        return false;
    unsigned implied = strchr(parts[0], ':') ? 0 : V4_PREFIX;
    guint64 bits = ALL_BITS - implied;
    if (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, bits, &bits, NULL))
        return false;
    network->bits = implied + (unsigned)bits;
    return true;
}

struct networks *networks_parse(const char *text, GError **error)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    size_t count = g_strv_length(items);
    struct networks *networks = g_malloc(sizeof *networks + count * sizeof *networks->items);
    networks->count = count;
    for (size_t i = 0; i < count; i++) {
        if (!network_parse(g_strstrip(items[i]), &networks->items[i])) {
            error_report(error, ERROR_INVALID,
                         "\"%s\" is not a network such as 10.0.0.0/8 or fd00::/8", items[i]);
            networks_free(networks);
            return NULL;
        }
    }
    return networks;
}

void networks_free(struct networks *networks)
{
    g_free(networks);
}

bool networks_hold(const struct networks *networks, const struct ip_address *address)
{
    return networks && any_holds(networks->items, networks->count, address);
}

/* NAT64 and 6to4 gateways pass a packet on to the IPv4 address inside its destination. */
static struct ip_address final_destination(const struct ip_address *address)
{
    if (network_holds(&nat64, address))
        return ip_of_v4(address->bytes + V4_OFFSET);
    if (network_holds(&six_to_four, address))
        return ip_of_v4(address->bytes + 2);
    return *address;
}

bool ip_is_allowed(const struct ip_address *address, const struct networks *exempt)
{
    if (networks_hold(exempt, address))
        return true;
    struct ip_address destination = final_destination(address);
    return (ip_is_v4(&destination) || network_holds(&global_v6, &destination)) &&
           !any_holds(reserved, G_N_ELEMENTS(reserved), &destination);
}

static bool socket_address_fill(char *host, uint16_t port, struct sockaddr_storage *address)
{
    *address = (struct sockaddr_storage){0};
    if (*host == '[' && g_str_has_suffix(host, "]")) {
        struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
        host[strlen(host) - 1] = '\0';
        bool ok = inet_pton(AF_INET6, host + 1, &v6.sin6_addr) == 1;
        memcpy(address, &v6, sizeof v6);
        return ok;
    }
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    const char *dotted = g_ascii_strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    bool ok = *dotted == '\0' || inet_pton(AF_INET, dotted, &v4.sin_addr) == 1;
    memcpy(address, &v4, sizeof v4);
    return ok;
}

bool listen_address_parse(const char *text, struct sockaddr_storage *address, GError **error)
{
    const char *colon = strrchr(text, ':');
    g_autofree char *host = colon ? g_strndup(text, colon - text) : NULL;
    guint64 port = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, &port, NULL) ||
        !socket_address_fill(host, (uint16_t)port, address))
        return error_set(error, ERROR_INVALID,
                         "\"%s\" is not an IP address and a port, such as 127.0.0.1:8080, "
                         "[::1]:8080 or :8080",
                         text);
    return true;
}
