/* Loaded into the command with LD_PRELOAD, to make one thing go wrong at a chosen point.
 *   MISHAP_ALLOCATION=N   the Nth allocation fails
 *   MISHAP_CHANGE=N       the Nth change to the disk fails, or with MISHAP_SIGNAL=S, signal S comes just before it
 *   MISHAP_PLAIN_DISK=1   the disk has no nameless files, hard links or exchange of names, like FAT
 *   MISHAP_LOCALE=1       the process takes its locale from the environment, as a caller of the library may
 *   MISHAP_TALLY=1        prints each change's N, and that of the first allocation by each caller at each depth */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static atomic_long allocations, changes;
static bool has_begun; /* other libraries' start-up is not the command's to survive */

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

typedef int main_function(int count, char **words, char **environment);
typedef int starter(main_function *main, int count, char **words, void *init, void *fini, void *unload, void *stack);
static main_function *own_main;

static int watch_main(int count, char **words, char **environment) {
    if (setting("MISHAP_LOCALE") && !setlocale(LC_ALL, "")) abort();
    has_begun = true;
    int status = own_main(count, words, environment);
    has_begun = false;
    return status;
}

/* A constructor here would run before those of the static CUDA runtime. */
int __libc_start_main(main_function *main, int count, char **words, void *init, void *fini, void *unload, void *stack) {
    own_main = main;
    return ((starter *)dlsym(RTLD_NEXT, "__libc_start_main"))(watch_main, count, words, init, fini, unload, stack);
}

static void tell(const char *kind, long number) {
    if (setting("MISHAP_TALLY")) fprintf(stderr, "%s %ld\n", kind, number);
}

/* Cairo 1.16 does not survive a failed allocation, so Relief checks for free memory before it calls Cairo. That check
 * can fail here like any other allocation. tests/view/test_plot.c tests it with a true lack of memory. */
static bool is_in_cairo(const void *address) {
    Dl_info place;
    return dladdr(address, &place) && (strstr(place.dli_fname, "/libcairo.") || strstr(place.dli_fname, "/libpixman"));
}

static inline __attribute__((always_inline)) bool may_allocate(void) {
    static atomic_bool seen[1000003];
    if (!has_begun) return true;
    long number = ++allocations;
    uintptr_t site = (uintptr_t)__builtin_return_address(0) * 4099 + (uintptr_t)__builtin_frame_address(0);
    bool is_new_site = !atomic_exchange(&seen[site % sizeof seen], true);
    if (is_new_site && !is_in_cairo(__builtin_return_address(0))) tell("ALLOCATION", number);
    return number != setting("MISHAP_ALLOCATION") || (errno = ENOMEM, false);
}

void *malloc(size_t size) { return may_allocate() ? __libc_malloc(size) : NULL; }
void *calloc(size_t count, size_t size) { return may_allocate() ? __libc_calloc(count, size) : NULL; }
void *realloc(void *old, size_t size) { return may_allocate() ? __libc_realloc(old, size) : NULL; }
void *aligned_alloc(size_t alignment, size_t size) { return may_allocate() ? __libc_memalign(alignment, size) : NULL; }

static bool may_change(void) {
    long number = ++changes;
    tell("CHANGE", number);
    if (number != setting("MISHAP_CHANGE")) return true;
    if (!setting("MISHAP_SIGNAL")) return errno = ENOSPC, false;
    kill(getpid(), (int)setting("MISHAP_SIGNAL"));
    usleep(2000); /* time for another thread to act on it */
    return true;
}

static bool is_lacking(int cause) { return setting("MISHAP_PLAIN_DISK") && (errno = cause); }

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = is_nameless || flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return is_nameless && is_lacking(EOPNOTSUPP) ? -1 : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

/* No test cuts the power, and waiting for the disk would take most of their time. */
int fsync(int file) { return (void)file, 0; }
int fdatasync(int file) { return (void)file, may_change() ? 0 : -1; }

int linkat(int from, const char *old, int to, const char *name, int flags) {
    return !is_lacking(EPERM) && may_change() ? (int)syscall(SYS_linkat, from, old, to, name, flags) : -1;
}

int renameat2(int from, const char *old, int to, const char *name, unsigned flags) {
    if (flags && is_lacking(EINVAL)) return -1;
    return may_change() ? (int)syscall(SYS_renameat2, from, old, to, name, flags) : -1;
}

int renameat(int from, const char *old, int to, const char *name) { return renameat2(from, old, to, name, 0); }
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
