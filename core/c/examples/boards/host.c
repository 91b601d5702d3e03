/* A POSIX process as a board: stdio is its UART, and a signal its interrupt. */
#include "board.h"
#include <errno.h>
#include <picomcp.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static void (*timer_handler)(void);

int board_read(void) {
    uint8_t byte;
    ssize_t count = read(STDIN_FILENO, &byte, 1);
    if (count < 0 && errno == EINTR) {
        return BOARD_NOTHING;
    }
    return count == 1 ? byte : BOARD_END;
}

bool board_write(void *context, const void *bytes, size_t length) {
    (void)context;
    for (size_t sent = 0; sent < length;) {
        ssize_t count = write(STDOUT_FILENO, (const char *)bytes + sent, length - sent);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        sent += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

static void on_alarm(int signal) {
    (void)signal;
    timer_handler();
}

void board_every(uint32_t milliseconds, void (*handler)(void)) {
    struct timeval period = {.tv_sec = milliseconds / 1000, .tv_usec = (suseconds_t)(milliseconds % 1000) * 1000};
    struct itimerval timer = {.it_interval = period, .it_value = period};
    struct sigaction action = {.sa_handler = on_alarm};
    timer_handler = handler;
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &timer, NULL);
}

/* Returns whether the signal was blocked before. */
static uint32_t mask_alarm(int how) {
    sigset_t alarm;
    sigset_t before;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(how, &alarm, &before);
    return sigismember(&before, SIGALRM) == 1;
}

uint32_t picomcp_enter_critical(void) { return mask_alarm(SIG_BLOCK); }

void picomcp_exit_critical(uint32_t state) { mask_alarm(state ? SIG_BLOCK : SIG_UNBLOCK); }
