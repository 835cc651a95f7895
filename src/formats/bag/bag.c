/* A bag as a whole: one file, or a folder of them that follow one another. */
#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/bag/bag_file.h"
#include "formats/text/text.h"
#include "formats/yaml/yaml_file.h"

enum { LARGEST_METADATA = 1 << 24 };

struct bag_reader {
    path_text path, file_path;
    buffer names; /* of the files in the folder, each with its zero byte; none for a lone file */
    size_t next_name;
    bool started, is_indexed;
    buffer topics, plain;
    bag_file file;
    bag_message message;
};

static bool is_packed(const char *name) { return relief_has_suffix(name, ".zstd"); }

static bool has_bag_suffix(const char *name) {
    return relief_has_suffix(name, ".mcap") || relief_has_suffix(name, ".db3") || relief_has_suffix(name, ".bag") ||
           relief_has_suffix(name, ".bag.active") || is_packed(name);
}

static int is_bag_entry(const struct dirent *entry) { return *entry->d_name != '.' && has_bag_suffix(entry->d_name); }

static relief_status add_name(buffer *names, const char *name, relief_error *error) {
    return relief_buffer_append(names, name, strlen(name) + 1, error);
}

/* Gives no name for what is not a folder. */
static relief_status list_folder(const char *path, buffer *names, relief_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_bag_entry, versionsort);
    relief_status status = count < 0 && errno == ENOMEM ? OUT_OF_MEMORY(error) : RELIEF_OK;
    for (int i = 0; i < count; free(entries[i++]))
        if (status == RELIEF_OK) status = add_name(names, entries[i]->d_name, error);
    free(entries);
    return status;
}

bool relief_holds_bag_files(const char *folder) {
    buffer names = {0};
    bool holds_any = list_folder(folder, &names, NULL) != RELIEF_OK || names.size; /* opening it tells of a failure */
    relief_buffer_free(&names);
    return holds_any;
}

static relief_status read_metadata(yaml_reader *r, const yaml_node_t *root, void *names) {
    const yaml_node_t *files =
        relief_yaml_value(r, relief_yaml_value(r, root, "rosbag2_bagfile_information"), "relative_file_paths");
    if (yaml_length(files) > 0) ((buffer *)names)->size = 0;
    /* Early versions wrote the folder's name too. */
    for (int i = 0; i < yaml_length(files); i++)
        TRY(add_name(names, basename(yaml_text(relief_yaml_item(r, files, i))), r->error));
    return RELIEF_OK;
}

/* False after the last file. */
static bool move_to_next_file(bag_reader *b) {
    relief_bag_file_close(&b->file);
    if (b->started && b->next_name == b->names.size) return false;
    const char *name = b->names.size ? (char *)b->names.data + b->next_name : NULL;
    b->started = true, b->next_name += name ? strlen(name) + 1 : 0;
    if (!name || relief_path_in(b->path, name, b->file_path, NULL) != RELIEF_OK)
        memcpy(b->file_path, b->path, PATH_MAX);
    return true;
}

/* A file that cannot be opened is reported when the reading reaches it, after all that came before. */
static relief_status load(bag_reader *b, const char *path, relief_error *error) {
    path_text metadata;
    TRY(relief_path_in("", path, b->path, error));
    TRY(relief_path_in(path, "metadata.yaml", metadata, error));
    TRY(list_folder(path, &b->names, error));
    if (access(metadata, F_OK) == 0)
        TRY(relief_yaml_read_file(metadata, LARGEST_METADATA, read_metadata, &b->names, error));
    for (b->is_indexed = true; b->is_indexed && move_to_next_file(b);)
        b->is_indexed = !is_packed(b->file_path) &&
                        relief_bag_file_open(&b->file, b->file_path, &b->topics, true, NULL) == RELIEF_OK &&
                        b->file.is_indexed;
    relief_bag_rewind(b);
    return RELIEF_OK;
}

relief_status relief_bag_open(const char *path, bag_reader **opened, relief_error *error) {
    if (!(*opened = calloc(1, sizeof **opened))) return OUT_OF_MEMORY(error);
    relief_status status = load(*opened, path, error);
    if (status != RELIEF_OK) relief_bag_close(*opened), *opened = NULL;
    return status;
}

void relief_bag_close(bag_reader *b) {
    if (!b) return;
    relief_bag_file_close(&b->file);
    relief_buffer_free(&b->names), relief_buffer_free(&b->topics), relief_buffer_free(&b->plain);
    free(b);
}

void relief_bag_rewind(bag_reader *b) {
    relief_bag_file_close(&b->file);
    b->started = false, b->next_name = 0;
}

bag_topic *relief_bag_topics(const bag_reader *b, int *count) {
    *count = (int)(b->topics.size / sizeof(bag_topic));
    return b->topics.data;
}

bool relief_bag_is_indexed(const bag_reader *b) { return b->is_indexed; }

void relief_bag_locate(const bag_reader *b, relief_error *error) {
    relief_error_prefix(error, "%s: %s %llu", b->file_path, b->file.format->place,
                        (unsigned long long)b->message.offset);
}

/* rosbag2 can compress each message. CDR itself starts with a zero byte, so the two cannot be mistaken. */
static relief_status unpack_message(bag_reader *b, relief_error *error) {
    bytes start = b->message.data;
    const bag_topic *topic = (bag_topic *)b->topics.data + b->message.topic;
    if (topic->format != WIRE_CDR || take_u32(&start) != ZSTD_MAGICNUMBER) return RELIEF_OK;
    relief_status status =
        relief_decompress(&b->file.decompressor, bytes_of("zstd", 4), b->message.data, &b->plain, error);
    b->message.data = bytes_of(b->plain.data, b->plain.size);
    if (status != RELIEF_OK) relief_bag_locate(b, error);
    return status;
}

relief_status relief_bag_next(bag_reader *b, const bag_message **message, relief_error *error) {
    for (*message = NULL;;) {
        if (b->file.is_open) TRY_AT(relief_bag_file_next(&b->file, message, error), error, "%s", b->file_path);
        if (*message) break;
        if (!move_to_next_file(b)) return RELIEF_OK;
        TRY_AT(relief_bag_file_open(&b->file, b->file_path, &b->topics, false, error), error, "%s", b->file_path);
    }
    b->message = **message, *message = &b->message;
    return unpack_message(b, error);
}
