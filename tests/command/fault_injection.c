/* Loaded into the command with LD_PRELOAD, to make one thing go wrong at a chosen point.
 *   FAULT_ALLOCATION=N   the Nth allocation fails
 *   FAULT_CHANGE=N       the Nth change to the disk fails, or with FAULT_SIGNAL=S, signal S comes just before it
 *   FAULT_FAT_DISK=1     the disk has no unnamed temporary files, hard links or exchange of names, like FAT
 *   FAULT_LOCALE=1       the process takes its locale from the environment, as a caller of the library may
 *   FAULT_LIST=1         prints the N of each change, and of the first allocation by each caller at each depth */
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
static bool is_in_main; /* no fault is injected while other libraries start up */

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

typedef int main_function(int count, char **words, char **environment);
typedef int start_function(main_function *main, int count, char **words, void *init, void *fini, void *unload,
                           void *stack);
static main_function *real_main;

static int wrapped_main(int count, char **words, char **environment) {
    if (setting("FAULT_LOCALE") && !setlocale(LC_ALL, "")) abort();
    is_in_main = true;
    int status = real_main(count, words, environment);
    is_in_main = false;
    return status;
}

/* This wraps main. A constructor would not do, since it would run before those of the static CUDA runtime. */
int __libc_start_main(main_function *main, int count, char **words, void *init, void *fini, void *unload, void *stack) {
    real_main = main;
    return ((start_function *)dlsym(RTLD_NEXT, "__libc_start_main"))(wrapped_main, count, words, init, fini, unload,
                                                                     stack);
}

static void list_point(const char *kind, long number) {
    if (setting("FAULT_LIST")) fprintf(stderr, "%s %ld\n", kind, number);
}

/* Cairo 1.16 does not survive a failed allocation, so Relief checks for free memory before it calls Cairo. That check
 * can fail here like any other allocation. tests/view/test_plot.c tests it with a true lack of memory. */
static bool is_in_cairo(const void *address) {
    Dl_info info;
    return dladdr(address, &info) && (strstr(info.dli_fname, "/libcairo.") || strstr(info.dli_fname, "/libpixman"));
}

static inline __attribute__((always_inline)) bool may_allocate(void) {
    static atomic_bool seen[1000003];
    if (!is_in_main) return true;
    long number = ++allocations;
    uintptr_t site = (uintptr_t)__builtin_return_address(0) * 4099 + (uintptr_t)__builtin_frame_address(0);
    bool is_new_site = !atomic_exchange(&seen[site % sizeof seen], true);
    if (is_new_site && !is_in_cairo(__builtin_return_address(0))) list_point("ALLOCATION", number);
    if (number != setting("FAULT_ALLOCATION")) return true;
    errno = ENOMEM;
    return false;
}

void *malloc(size_t size) { return may_allocate() ? __libc_malloc(size) : NULL; }
void *calloc(size_t count, size_t size) { return may_allocate() ? __libc_calloc(count, size) : NULL; }
void *realloc(void *old, size_t size) { return may_allocate() ? __libc_realloc(old, size) : NULL; }
void *aligned_alloc(size_t alignment, size_t size) { return may_allocate() ? __libc_memalign(alignment, size) : NULL; }

static bool may_change(void) {
    long number = ++changes;
    list_point("CHANGE", number);
    if (number != setting("FAULT_CHANGE")) return true;
    if (!setting("FAULT_SIGNAL")) {
        errno = ENOSPC;
        return false;
    }
    kill(getpid(), (int)setting("FAULT_SIGNAL"));
    usleep(2000); /* time for another thread to act on it */
    return true;
}

static bool fails_on_fat(int cause) {
    if (!setting("FAULT_FAT_DISK")) return false;
    errno = cause;
    return true;
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    bool is_temporary = (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = is_temporary || flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return is_temporary && fails_on_fat(EOPNOTSUPP) ? -1 : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

/* No test cuts the power, and waiting for the disk would take most of their time. */
int fsync(int file) {
    (void)file;
    return 0;
}
int fdatasync(int file) {
    (void)file;
    return may_change() ? 0 : -1;
}

int linkat(int from, const char *old, int to, const char *name, int flags) {
    return !fails_on_fat(EPERM) && may_change() ? (int)syscall(SYS_linkat, from, old, to, name, flags) : -1;
}

int renameat2(int from, const char *old, int to, const char *name, unsigned flags) {
    if (flags && fails_on_fat(EINVAL)) return -1;
    return may_change() ? (int)syscall(SYS_renameat2, from, old, to, name, flags) : -1;
}

int renameat(int from, const char *old, int to, const char *name) { return renameat2(from, old, to, name, 0); }
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
