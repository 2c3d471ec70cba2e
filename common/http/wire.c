#include "common/http/wire.h"

#include <sys/ioctl.h>
#include <sys/socket.h>

/* A body up to this size arrives together with its headers. */
#define ONE_FLIGHT_BYTES 8192

struct wire {
    size_t limit;
    GArray *received; /* bytes, by socket */
    bool request_is_next;
    int last_read; /* socket */
};

static _Thread_local struct wire *entered;

struct wire *wire_new(size_t limit)
{
    struct wire *wire = g_new(struct wire, 1);
    *wire = (struct wire){.limit = limit, .received = g_array_new(FALSE, TRUE, sizeof(size_t))};
    return wire;
}

void wire_free(struct wire *wire)
{
    g_array_unref(wire->received);
    g_free(wire);
}

void wire_enter(struct wire *wire)
{
    entered = wire;
}

void wire_leave(void)
{
    entered = NULL;
}

static size_t *count_of(struct wire *wire, int socket)
{
    if ((guint)socket >= wire->received->len)
        g_array_set_size(wire->received, (guint)socket + 1);
    return &g_array_index(wire->received, size_t, socket);
}

void wire_note_socket(struct wire *wire, int socket)
{
    *count_of(wire, socket) = 0;
}

void wire_note_request(struct wire *wire)
{
    wire->request_is_next = true;
}

void wire_note_answer(struct wire *wire, CURL *easy, size_t body_size)
{
    if (body_size <= ONE_FLIGHT_BYTES)
        return;
    curl_off_t written = 0;
    int unacknowledged = 0;
    curl_easy_getinfo(easy, CURLINFO_SIZE_UPLOAD_T, &written);
    if ((size_t)written < body_size || ioctl(wire->last_read, TIOCOUTQ, &unacknowledged) != 0 ||
        unacknowledged > 0)
        curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
}

void wire_cut(struct wire *wire, int socket)
{
    shutdown(socket, SHUT_RDWR);
    *count_of(wire, socket) = wire->limit;
}

static bool has_unread(struct wire *wire, int socket)
{
    int unread = 0;
    return *count_of(wire, socket) < wire->limit && ioctl(socket, FIONREAD, &unread) == 0 &&
           unread > 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t send(int socket, const void *bytes, size_t size, int flags)
{
    struct wire *wire = socket >= 0 ? entered : NULL;
    if (wire && wire->request_is_next) {
        wire->request_is_next = false;
        wire_note_socket(wire, socket);
    }
    ssize_t sent = sendto(socket, bytes, size, flags, NULL, 0);
    if (wire && sent < 0 && (errno == EPIPE || errno == ECONNRESET) && has_unread(wire, socket))
        return (ssize_t)size;
    return sent;
}

ssize_t recv(int socket, void *bytes, size_t size, int flags)
{
    struct wire *wire = socket >= 0 ? entered : NULL;
    if (wire && *count_of(wire, socket) >= wire->limit) {
        errno = WIRE_OVERRUN;
        return -1;
    }
    ssize_t received = recvfrom(socket, bytes, size, flags, NULL, NULL);
    if (wire && received > 0) {
        *count_of(wire, socket) += (size_t)received;
        wire->last_read = socket;
    }
    return received;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
