/* The server's limits on connections. libmicrohttpd times out only silence, and at its own limit
 * stops accepting, so clients that trickle bytes could lock others out. Here every connection that
 * waits for its client has a deadline, and the one that has waited longest makes room for a new
 * one. For the server's thread alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum connection_phase {
    CONNECTION_IDLE,    /* being answered, or between requests */
    CONNECTION_READING, /* in the middle of a request */
    CONNECTION_HELD,    /* waits for us, or is closing: it has no deadline */
};

struct connections {
    GQueue phases[CONNECTION_HELD + 1]; /* each longest-waiting first */
    unsigned count;
    unsigned limit;
    /* If set, it is told of each refusal. The path is "" if no request had begun. */
    void (*on_refusal)(void *context, const char *path, int status);
    void *context;
};

struct connection;

void connections_init(struct connections *all);

/* Ends those past their deadline. Returns the time until the next deadline, or -1 for none. */
int connections_expire(struct connections *all);

/* The socket stays libmicrohttpd's. */
struct connection *connection_opened(struct connections *all, int socket);
void connection_closed(struct connection *connection);

void connection_enter(struct connection *connection, enum connection_phase phase);

/* Enters CONNECTION_READING, and borrows the path until it leaves that phase. */
void connection_begin_request(struct connection *connection, const char *path);

/* Answers in the middle of a request, which libmicrohttpd cannot do, and ends our half of the
 * connection. The client's half stays open, so that one still sending is not reset before it has
 * read the answer. */
void connection_refuse(struct connection *connection, int status, const char *detail);
bool connection_is_refused(const struct connection *connection);

/* Ends both halves. Only a client in the middle of a request is given the answer. */
void connection_end(struct connection *connection, int status, const char *detail);
