/* Preloaded into the daemon, so that the binary needs no switch for faults.
 *
 * FAULT_STEP=N     inject the fault at the Nth call that changes or syncs a file, counting over all threads
 * FAULT_CALLS=a,b  count only these calls
 * FAULT_KIND=kill  SIGKILL before the call; anything else fails it with ENOSPC
 * FAULT_OPEN=NAME  SIGSTOP just before NAME is first opened relative to a folder
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int injects(const char *call, const char *path) {
    static atomic_int steps;
    const char *step = getenv("FAULT_STEP"), *calls = getenv("FAULT_CALLS");
    /* The status file is written at no fixed moment, and would shift the count. */
    if (!step || (calls && !strstr(calls, call)) || strstr(path, "/daemon.")) return 0;
    if (++steps != atoi(step)) return 0;
    dprintf(2, "FAULT at %s %s\n", call, path);
    if (!strcmp(getenv("FAULT_KIND"), "kill")) raise(SIGKILL);
    errno = ENOSPC;
    return 1;
}

static int injects_open_file(const char *call, int fd) {
    char link[32], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return fd > 2 && readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/vault") &&
           injects(call, path);
}

#define BY_PATH(name, parameters, ...) \
    int name parameters { return injects(#name, path) ? -1 : REAL(name)(__VA_ARGS__); }
#define BY_FILE(type, name, parameters, ...) \
    type name parameters { return injects_open_file(#name, fd) ? -1 : REAL(name)(__VA_ARGS__); }

BY_PATH(mkdir, (const char *path, mode_t mode), path, mode)
BY_PATH(rename, (const char *from, const char *path), from, path)
BY_PATH(renameat2, (int a, const char *from, int b, const char *path, unsigned how), a, from, b, path, how)
BY_PATH(unlink, (const char *path), path)
BY_PATH(unlinkat, (int folder, const char *path, int how), folder, path, how)
BY_FILE(int, fsync, (int fd), fd)
BY_FILE(int, fdatasync, (int fd), fd)
BY_FILE(ssize_t, write, (int fd, const void *bytes, size_t count), fd, bytes, count)
BY_FILE(ssize_t, pwrite64, (int fd, const void *bytes, size_t count, off64_t at), fd, bytes, count, at)

int openat(int folder, const char *path, int flags, ...) {
    static atomic_flag stopped;
    const char *name = getenv("FAULT_OPEN");
    va_list rest;
    va_start(rest, flags);
    unsigned mode = va_arg(rest, unsigned);
    va_end(rest);
    if (name && !strcmp(name, path) && !atomic_flag_test_and_set(&stopped)) raise(SIGSTOP);
    return REAL(openat)(folder, path, flags, mode);
}
