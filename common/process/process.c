#include "common/process/process.h"

#include "common/base/log.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

static atomic_bool stopping;
static int stop_fd = -1;
static int signal_fd = -1;

static void *watch_signals(void *unused G_GNUC_UNUSED)
{
    struct pollfd sources[] = {{signal_fd, POLLIN, 0}, {stop_fd, POLLIN, 0}};
    while (poll(sources, 2, -1) <= 0)
        continue;
    struct signalfd_siginfo signal;
    if (read(signal_fd, &signal, sizeof signal) > 0)
        log_info("stopping: finishing the work in hand; signal again to exit at once");
    process_stop();

    bool signalled = poll(sources, 1, PROCESS_DRAIN_MS) > 0;
    process_abort("exiting with work unfinished (%s); the next process will take it up",
                  signalled ? "signalled again" : "the deadline passed");
}

void process_catch_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    pthread_t thread;
    if (signal_fd < 0 || stop_fd < 0 || pthread_create(&thread, NULL, watch_signals, NULL) != 0)
        process_abort("cannot watch for signals: %s", g_strerror(errno));
    pthread_detach(thread);
}

void process_stop(void)
{
    stopping = true;
    eventfd_write(stop_fd, 1);
}

bool process_stopping(void)
{
    return stopping;
}

int process_stop_fd(void)
{
    return stop_fd;
}

bool process_sleep(int64_t duration)
{
    struct pollfd stop = {stop_fd, POLLIN, 0};
    poll(&stop, 1, (int)CLAMP(duration, 0, G_MAXINT));
    return !stopping;
}

void process_abort(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    log_error("%s", g_strdup_vprintf(format, args));
    va_end(args);
    _exit(1);
}
