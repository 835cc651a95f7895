/* Finds outputs that cannot be written, or that would overwrite an input. */
#include "output_checks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/portable.h"
#include "base/words.h"

enum {
    SIGNATURE_BYTES = 64,     /* Relief's own bags and states name it within this many bytes */
    MAX_YAML_BYTES = 1 << 16, /* of a YAML file that are searched for a name */
};

static const char *suffix_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? dot : "";
}

/* Counts the bytes before a path's last name. */
static size_t folder_length(const char *path) { return (size_t)(basename(path) - path); }

static bool is_file_flag(const flag *entry) {
    return entry->value && strncmp(entry->value, "FILE", strlen("FILE")) == 0;
}

static bool is_output_flag(const flag *entry) {
    return ONE_OF(entry->name, "output", "picture", "html", "mcap", "save", "write-primitives", "footholds");
}

static bool is_plain_file(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static bool is_same_file(const char *path, const char *other_path) {
    struct stat info;
    struct stat other;
    if (stat(path, &info) != 0 || stat(other_path, &other) != 0) return false;
    return S_ISREG(info.st_mode) && info.st_dev == other.st_dev && info.st_ino == other.st_ino;
}

/* Searches the first `max_bytes` of a file. */
static bool file_contains(const char *path, size_t max_bytes, const char *word) {
    if (!is_plain_file(path)) return false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    char text[MAX_YAML_BYTES];
    ssize_t size = read(file, text, max_bytes);
    close(file);
    return size > 0 && memmem(text, (size_t)size, word, strlen(word));
}

/* The folder is the first `length` bytes of `folder`, or the current folder if `length` is zero. */
static bool is_inside(const char *path, const char *folder, size_t length) {
    char name[PATH_MAX] = ".";
    if (length) snprintf(name, sizeof name, "%.*s", (int)length, folder);
    char real_folder[PATH_MAX];
    char real_path[PATH_MAX];
    if (!realpath(name, real_folder) || !realpath(path, real_path)) return false;
    size_t real_length = strlen(real_folder);
    return strncmp(real_path, real_folder, real_length) == 0 && real_path[real_length] == '/';
}

static bool is_named_by_yaml(const char *path, const char *yaml) {
    return is_inside(path, yaml, folder_length(yaml)) && file_contains(yaml, MAX_YAML_BYTES, basename(path));
}

static bool looks_like_earlier_output(const char *path) {
    return ONE_OF(suffix_of(path), ".csv", ".png", ".html", ".json", ".geojson", ".relief") ||
           file_contains(path, SIGNATURE_BYTES, "relief ") || file_contains(path, SIGNATURE_BYTES, "\x89Relief");
}

/* An input includes other files: a YAML file those that it names, and a folder the data in it. Earlier output in such a
 * folder may be overwritten. */
static bool is_part_of_input(const char *path, const char *input) {
    static const char *const yaml_names[] = {"map.yaml", "rig.yaml"};
    if (!is_plain_file(path)) return false;
    if (ONE_OF(suffix_of(input), ".yaml", ".yml")) return is_named_by_yaml(path, input);
    if (!is_inside(path, input, strlen(input))) return false;
    for (int i = 0; i < LENGTH(yaml_names); i++) {
        char yaml[PATH_MAX + NAME_MAX];
        snprintf(yaml, sizeof yaml, "%s/%s", input, yaml_names[i]);
        if (is_named_by_yaml(path, yaml)) return true;
    }
    return !looks_like_earlier_output(path);
}

static relief_status check_nothing_is_lost(const arguments *args, const flag *output, const char *path,
                                           relief_error *error) {
    bool is_input = args->input && (is_same_file(path, args->input) || is_part_of_input(path, args->input));
    for (const flag *other = args->command->flags; other->name; other++) {
        const char *other_path = flag_text(args, other->name);
        if (other == output || !other_path || !is_file_flag(other)) continue;
        bool is_same_name = strcmp(path, other_path) == 0 && strcmp(path, "/dev/null") != 0;
        if (!is_same_name && !is_same_file(path, other_path)) continue;
        if (is_output_flag(other)) return REFUSE(error, "--%s and --%s both name %s", output->name, other->name, path);
        bool updates_saved_state = strcmp(output->name, "save") == 0 && strcmp(other->name, "resume") == 0;
        if (!updates_saved_state) is_input = true;
    }
    return is_input ? REFUSE(error, "%s is an input too, and would be lost; write to another file", path) : RELIEF_OK;
}

static relief_status cannot_write(const char *path, relief_error *error) {
    return FAIL(error, RELIEF_WRITE_FAILED, "cannot write %s: %m", path);
}

/* The folder is the first `length` bytes of `path`. Missing folders will be created, so its nearest parent that exists
 * must be writable. */
static relief_status check_nearest_folder(const char *path, size_t length, relief_error *error) {
    for (;; length--) {
        bool ends_within_a_name = length && path[length] && path[length - 1] != '/';
        if (ends_within_a_name) continue;
        char folder[PATH_MAX + 2];
        snprintf(folder, sizeof folder, "%.*s%s.", (int)length, path, length ? "/" : "");
        if (eaccess(folder, W_OK | X_OK) == 0) return RELIEF_OK;
        if (errno != ENOENT || !length) return cannot_write(path, error);
    }
}

relief_status check_writable_folder(const char *path, relief_error *error) {
    return check_nearest_folder(path, strlen(path), error);
}

/* A plain file is replaced by renaming, so its folder must be writable too. */
static relief_status check_writable_file(const char *path, relief_error *error) {
    struct stat info;
    if (lstat(path, &info) == 0) {
        if (S_ISDIR(info.st_mode)) return FAIL(error, RELIEF_WRITE_FAILED, "cannot write %s: it is a folder", path);
        if (!S_ISREG(info.st_mode)) return RELIEF_OK;
        if (eaccess(path, W_OK) != 0) return cannot_write(path, error);
    }
    return check_nearest_folder(path, folder_length(path), error);
}

/* Points a flag at a copy of standard output, and sends everything else that is printed to standard error. */
static relief_status redirect_to_stdout(arguments *args, int index, relief_error *error) {
    int descriptor = dup(STDOUT_FILENO);
    if (descriptor < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) return cannot_write("the output", error);
    snprintf(args->value_storage[index], sizeof *args->value_storage, "/dev/fd/%d", descriptor);
    args->values[index] = args->value_storage[index];
    args->output = flag_text(args, "output");
    return RELIEF_OK;
}

/* Of the files that are written to a folder, only voxels.ply can also be the input. */
static relief_status check_output_folder(const arguments *args, const char *path, relief_error *error) {
    char voxels[PATH_MAX + NAME_MAX];
    snprintf(voxels, sizeof voxels, "%s/voxels.ply", path);
    if (args->input && is_same_file(voxels, args->input))
        return REFUSE(error, "%s is an input too, and would be lost; write to another folder", voxels);
    if (strcmp(path, "-") == 0) return REFUSE(error, "a folder cannot go to standard output");
    return check_writable_folder(path, error);
}

relief_status prepare_outputs(arguments *args, relief_error *error) {
    bool is_stdout_taken = args->json;
    for (int i = 0; args->command->flags[i].name; i++) {
        const flag *entry = &args->command->flags[i];
        const char *path = args->values[i];
        if (!path) continue;
        if (!is_output_flag(entry)) {
            if (is_file_flag(entry) && access(path, R_OK) != 0) return REFUSE(error, "%s: %m", path);
        } else if (!is_file_flag(entry)) {
            TRY(check_output_folder(args, path, error));
        } else if (ONE_OF(path, "-", "/dev/stdout")) {
            if (is_stdout_taken) return REFUSE(error, "only one of --json and the files can go to standard output");
            TRY(redirect_to_stdout(args, i, error));
            is_stdout_taken = true;
        } else {
            TRY(check_nothing_is_lost(args, entry, path, error));
            TRY(check_writable_file(path, error));
        }
    }
    return RELIEF_OK;
}
