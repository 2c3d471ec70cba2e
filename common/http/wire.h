/* Two rules for libcurl's sockets that it has no option for. Both must hold beneath TLS and a
 * proxy's tunnel, so this module puts its own send() and recv() in the place of libc's. Outside
 * wire_enter() and wire_leave() they are the plain system calls.
 *
 * - A server may answer and close while the request is still being sent. libcurl would give up at
 *   the failed write, with the answer unread. So a write to a closed peer counts as done for as
 *   long as something from that peer waits to be read.
 * - libcurl reports only headers and body. Chunk framing and TLS messages could keep it reading
 *   until the timeout. So a read fails with WIRE_OVERRUN once a socket has given `limit` bytes. */
#pragma once

#include <curl/curl.h>
#include <errno.h>
#include <glib.h>
#include <stdbool.h>

#define WIRE_OVERRUN EMSGSIZE

/* Room for a certificate chain, or for headers and framing. */
#define WIRE_OVERHEAD_BYTES ((size_t)128 * 1024)

struct wire;
struct wire *wire_new(size_t limit);
void wire_free(struct wire *wire);

/* Put these around the calls into libcurl that can use a socket. They hold for this thread. */
void wire_enter(struct wire *wire);
void wire_leave(void);

/* Counts a socket's bytes from 0: this one's, or that of the next write. */
void wire_note_socket(struct wire *wire, int socket);
void wire_note_request(struct wire *wire);

/* Call it at an answer's first header. A server that answers before it has the whole body will
 * likely close, with or without saying so. This keeps the next request off that connection. */
void wire_note_answer(struct wire *wire, CURL *easy, size_t body_size);

/* Makes every further read and write fail. */
void wire_cut(struct wire *wire, int socket);
