/* Checks the places that a command will read and write, before it does any work. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/words.h"
#include "cli.h"

enum { MARKED_BYTES = 64, LARGEST_LISTING = 1 << 16 };

static const char *suffix_of(const char *path) { return strrchr(path, '.') ? strrchr(path, '.') : ""; }

static bool is_file_flag(const flag *f) { return f->value && strncmp(f->value, "FILE", strlen("FILE")) == 0; }
static bool is_output(const flag *f) {
    return ONE_OF(f->name, "output", "picture", "html", "mcap", "save", "write-primitives");
}

static bool is_plain_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

static bool same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool mentions(const char *path, size_t within, const char *word) {
    char text[LARGEST_LISTING];
    int file = is_plain_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return false;
    ssize_t size = read(file, text, within);
    close(file);
    return size > 0 && memmem(text, (size_t)size, word, strlen(word));
}

static bool lies_in(const char *path, const char *folder, size_t length) {
    char start[PATH_MAX], outer[PATH_MAX], inner[PATH_MAX];
    snprintf(start, sizeof start, "%.*s./", (int)length, folder);
    if (length && folder[length - 1] != '/') start[length] = '\0';
    return realpath(start, outer) && realpath(path, inner) && strncmp(inner, outer, strlen(outer)) == 0 &&
           inner[strlen(outer)] == '/';
}

/* An input may lead to other files: a YAML file to those that it names, and a folder to the data in it. A result, or
 * a bag or state of Relief's own, may be written there again. */
static bool is_part_of(const char *output, const char *input) {
    if (!is_plain_file(output)) return false;
    if (ONE_OF(suffix_of(input), ".yaml", ".yml"))
        return lies_in(output, input, (size_t)(basename(input) - input)) &&
               mentions(input, LARGEST_LISTING, basename(output));
    if (!lies_in(output, input, strlen(input))) return false;
    char listing[PATH_MAX + 16];
    for (const char *const *name = (const char *[]){"map.yaml", "rig.yaml", NULL}; *name; name++)
        if (snprintf(listing, sizeof listing, "%s/%s", input, *name), is_part_of(output, listing)) return true;
    return !ONE_OF(suffix_of(output), ".csv", ".png", ".html", ".json") && !mentions(output, MARKED_BYTES, "relief ") &&
           !mentions(output, MARKED_BYTES, "\x89Relief");
}

static relief_status check_for_loss(const arguments *given, const flag *output, const char *path, relief_error *error) {
    bool is_input = given->input && (same_file(path, given->input) || is_part_of(path, given->input));
    for (const flag *f = given->command->flags; f->name; f++) {
        const char *other = flag_text(given, f->name);
        if (f == output || !other || !is_file_flag(f)) continue;
        if (!same_file(path, other) && (strcmp(path, other) != 0 || strcmp(path, "/dev/null") == 0)) continue;
        if (is_output(f)) return REFUSE(error, "--%s and --%s both name %s", output->name, f->name, path);
        is_input |= strcmp(output->name, "save") != 0 || strcmp(f->name, "resume") != 0;
    }
    return is_input ? REFUSE(error, "%s is an input too, and would be lost; write to another file", path) : RELIEF_OK;
}

/* Folders that are missing will be made, so the last one that exists decides. */
static relief_status check_folder_of(const char *path, size_t length, relief_error *error) {
    char folder[PATH_MAX + 2];
    for (;; length--) {
        if (length && path[length] && path[length - 1] != '/') continue;
        snprintf(folder, sizeof folder, "%.*s%s.", (int)length, path, length ? "/" : "");
        if (eaccess(folder, W_OK | X_OK) == 0) return RELIEF_OK;
        if (errno != ENOENT || !length) return FAIL(error, RELIEF_WRITE_FAILED, "cannot write %s: %m", path);
    }
}

relief_status check_folder(const char *path, relief_error *error) { return check_folder_of(path, strlen(path), error); }

static relief_status check_file(const char *path, relief_error *error) {
    struct stat facts;
    if (lstat(path, &facts) != 0) return check_folder_of(path, (size_t)(basename(path) - path), error);
    if (S_ISDIR(facts.st_mode)) return FAIL(error, RELIEF_WRITE_FAILED, "cannot write %s: it is a folder", path);
    if (!S_ISREG(facts.st_mode)) return RELIEF_OK;
    if (eaccess(path, W_OK) != 0) return FAIL(error, RELIEF_WRITE_FAILED, "cannot write %s: %m", path);
    return check_folder_of(path, (size_t)(basename(path) - path), error);
}

static relief_status take_standard_output(arguments *given, int index, bool *is_taken, relief_error *error) {
    if (*is_taken) return REFUSE(error, "only one of --json and the files can go to standard output");
    int descriptor = dup(STDOUT_FILENO);
    if (descriptor < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return FAIL(error, RELIEF_WRITE_FAILED, "cannot write the output: %m");
    snprintf(given->made_values[index], sizeof *given->made_values, "/dev/fd/%d", descriptor);
    given->values[index] = given->made_values[index], given->output = flag_text(given, "output");
    *is_taken = true;
    return RELIEF_OK;
}

/* Of the files that a folder gets, only the voxels can also be the input. */
static relief_status check_output_folder(const arguments *given, const char *path, relief_error *error) {
    char voxels[PATH_MAX + 16];
    snprintf(voxels, sizeof voxels, "%s/voxels.ply", path);
    if (given->input && same_file(voxels, given->input))
        return REFUSE(error, "%s is an input too, and would be lost; write to another folder", voxels);
    if (strcmp(path, "-") == 0) return REFUSE(error, "a folder cannot go to standard output");
    return check_folder(path, error);
}

relief_status prepare_outputs(arguments *given, relief_error *error) {
    bool is_taken = given->json;
    for (int i = 0; given->command->flags[i].name; i++) {
        const flag *f = &given->command->flags[i];
        const char *path = given->values[i];
        if (!path) continue;
        if (!is_output(f)) {
            if (is_file_flag(f) && access(path, R_OK) != 0) return REFUSE(error, "%s: %m", path);
        } else if (!is_file_flag(f))
            TRY(check_output_folder(given, path, error));
        else if (ONE_OF(path, "-", "/dev/stdout"))
            TRY(take_standard_output(given, i, &is_taken, error));
        else {
            TRY(check_for_loss(given, f, path, error));
            TRY(check_file(path, error));
        }
    }
    return RELIEF_OK;
}
