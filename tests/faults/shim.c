/* Preloaded into mailkeep by the tests. Before each change to a file below FAULTS_ROOT it names the change on the
   socket that is its standard input, and waits for one byte: 0 to go ahead, or else the errno to fail with. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *root;
/* Held until the change is made, so that the test sees the files at rest. */
static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor)) static void start(void) {
    root = getenv("FAULTS_ROOT");
    /* The readers that mailkeep starts have another standard input, and change no file. */
    unsetenv("LD_PRELOAD");
}

static const char *path_of(int fd, char *path) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = 0;
    return path;
}

/* Heartbeats come by the clock, and would shift the moments. */
static int is_watched(const char *path) {
    return root && !strncmp(path, root, strlen(root)) && !strstr(path, "/status/");
}

static int ask(const char *kind, const char *path) {
    char line[PATH_MAX + 32], answer = EIO;
    send(0, line, snprintf(line, sizeof line, "%s %s\n", kind, path), MSG_NOSIGNAL);
    while (recv(0, &answer, 1, 0) < 0 && errno == EINTR) {}
    return answer;
}

#define SUPERVISED(type, name, kind, where, parameters, call)            \
    type name parameters {                                               \
        type(*real) parameters = dlsym(RTLD_NEXT, #name);                \
        char buffer[PATH_MAX];                                           \
        const char *path = where;                                        \
        if (!is_watched(path)) return call;                              \
        pthread_mutex_lock(&one_at_a_time);                              \
        int refusal = ask(kind, path);                                   \
        type result = refusal ? -1 : call;                               \
        int error = refusal ? refusal : errno;                           \
        pthread_mutex_unlock(&one_at_a_time);                            \
        errno = error;                                                   \
        return result;                                                   \
    }
#define FILE_OF(fd) path_of(fd, buffer)

SUPERVISED(ssize_t, write, "write", FILE_OF(fd), (int fd, const void *bytes, size_t n), real(fd, bytes, n))
SUPERVISED(ssize_t, pwrite, "write", FILE_OF(fd), (int fd, const void *bytes, size_t n, off_t at), real(fd, bytes, n, at))
SUPERVISED(ssize_t, pwrite64, "write", FILE_OF(fd), (int fd, const void *bytes, size_t n, off64_t at), real(fd, bytes, n, at))
SUPERVISED(ssize_t, copy_file_range, "write", FILE_OF(to),
           (int from, off64_t *in, int to, off64_t *out, size_t n, unsigned flags), real(from, in, to, out, n, flags))
SUPERVISED(int, fsync, "sync", FILE_OF(fd), (int fd), real(fd))
SUPERVISED(int, fdatasync, "sync", FILE_OF(fd), (int fd), real(fd))
SUPERVISED(int, ftruncate, "cut", FILE_OF(fd), (int fd, off_t length), real(fd, length))
SUPERVISED(int, ftruncate64, "cut", FILE_OF(fd), (int fd, off64_t length), real(fd, length))
SUPERVISED(int, rename, "rename", to, (const char *from, const char *to), real(from, to))
SUPERVISED(int, unlink, "remove", name, (const char *name), real(name))
