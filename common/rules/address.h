/* IP addresses, and the rule for which of them a delivery may connect to. No I/O. */
#pragma once

#include "common/base/error.h"

#include <netinet/in.h>
#include <sys/socket.h>

/* IPv4 is held in its IPv6-mapped form. */
struct ip_address {
    unsigned char bytes[16];
};

struct ip_text {
    char text[INET6_ADDRSTRLEN];
};

/* Reads dotted IPv4, or IPv6 without brackets. url_parse() has turned odd spellings into these. */
MUST_CHECK bool ip_parse(const char *text, struct ip_address *address);
MUST_CHECK bool ip_from_socket(const struct sockaddr *socket, struct ip_address *address);
bool ip_is_v4(const struct ip_address *address);
struct ip_text ip_format(const struct ip_address *address);

struct networks;

/* Reads a comma list of CIDRs; a bare address stands for itself. */
struct networks *networks_parse(const char *text, GError **error);
void networks_free(struct networks *networks);

/* `networks` may be NULL. */
bool networks_hold(const struct networks *networks, const struct ip_address *address);

/* The outbound guard: true for a public address, or one in `exempt`, which may be NULL. */
bool ip_is_allowed(const struct ip_address *address, const struct networks *exempt);

/* Reads HOST:PORT, where HOST is an IPv4 address, an IPv6 address in brackets, localhost, or empty
 * for every interface. */
MUST_CHECK bool listen_address_parse(const char *text, struct sockaddr_storage *address,
                                     GError **error);
