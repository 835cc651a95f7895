/* Finds the files of a bag, and reads them one after another. */
#include "formats/bag/bag.h"

#include <dirent.h>
#include <stdlib.h>

#include "formats/bag/message_stream.h"
#include "formats/text/text.h"
#include "formats/yaml/yaml_file.h"

enum { MAX_METADATA_BYTES = 1 << 24 }; /* metadata.yaml lists every topic and every file, so it can be long */

struct bag_reader {
    path_text path;
    buffer names;     /* of the folder's files, each with its zero byte; empty if `path` is a single file */
    size_t next_name; /* an offset into `names` */
    bool has_started;
    bool is_indexed;
    buffer topics; /* of bag_topic */

    /* Each is empty until there is damage. A rewind forgets only the second. */
    relief_error metadata_damage;
    relief_error file_damage;

    path_text file_path;
    message_stream stream;
    bag_message message;
    buffer decompressed_message;
};

/* ---- The list of files ---- */

static bool is_compressed_file(const char *name) { return relief_has_suffix(name, ".zstd"); }

static int is_bag_file(const struct dirent *entry) {
    const char *name = entry->d_name;
    if (*name == '.') return false;
    return relief_has_suffix(name, ".mcap") || relief_has_suffix(name, ".db3") || relief_has_suffix(name, ".bag") ||
           relief_has_suffix(name, ".bag.active") || is_compressed_file(name);
}

static relief_status add_name(buffer *names, const char *name, relief_error *error) {
    return relief_buffer_append(names, name, strlen(name) + 1, error);
}

/* Adds no name if `path` is not a folder. */
static relief_status list_folder(const char *path, buffer *names, relief_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_bag_file, versionsort);
    relief_status status = count < 0 && errno == ENOMEM ? OUT_OF_MEMORY(error) : RELIEF_OK;
    for (int i = 0; i < count; i++) {
        if (status == RELIEF_OK) status = add_name(names, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return status;
}

bool relief_holds_bag_files(const char *folder) {
    buffer names = {0};
    /* A failure counts as yes, because opening the bag then reports it. */
    bool holds_any = list_folder(folder, &names, NULL) != RELIEF_OK || names.size;
    relief_buffer_free(&names);
    return holds_any;
}

/* Replaces the folder's listing by the list in rosbag2's metadata.yaml, if it has one. */
static relief_status read_metadata(yaml_reader *yaml, const yaml_node_t *root, void *context) {
    buffer *names = context;
    const yaml_node_t *information = relief_yaml_value(yaml, root, "rosbag2_bagfile_information");
    const yaml_node_t *files = relief_yaml_value(yaml, information, "relative_file_paths");
    if (yaml_length(files) > 0) names->size = 0;
    /* Early versions of rosbag2 put the folder's name before each file's. */
    for (int i = 0; i < yaml_length(files); i++)
        TRY(add_name(names, basename(yaml_text(relief_yaml_item(yaml, files, i))), yaml->error));
    return RELIEF_OK;
}

/* Closes the current file and sets `file_path`. Returns false after the last file. */
static bool move_to_next_file(bag_reader *bag) {
    relief_stream_close(&bag->stream);
    if (bag->has_started && bag->next_name == bag->names.size) return false;
    bag->has_started = true;
    if (bag->names.size) {
        const char *name = (char *)bag->names.data + bag->next_name;
        bag->next_name += strlen(name) + 1;
        if (relief_path_in(bag->path, name, bag->file_path, NULL) == RELIEF_OK) return true;
    }
    memcpy(bag->file_path, bag->path, PATH_MAX);
    return true;
}

/* ---- Opening ---- */

/* Returns whether every file has an index. A compressed file would have to be unpacked to tell, so it counts as no.
 * A file that cannot be opened is reported later, so that the files before it are still read. */
static bool read_indexes(bag_reader *bag) {
    while (move_to_next_file(bag)) {
        if (is_compressed_file(bag->file_path)) return false;
        if (relief_stream_open(&bag->stream, bag->file_path, &bag->topics, true, NULL) != RELIEF_OK) return false;
        if (!bag->stream.file.is_indexed) return false;
    }
    return true;
}

static relief_status find_files(bag_reader *bag, const char *path, relief_error *error) {
    TRY(relief_path_in("", path, bag->path, error));
    TRY(list_folder(path, &bag->names, error));
    path_text metadata;
    if (!relief_folder_holds(path, "metadata.yaml", metadata)) return RELIEF_OK;
    /* A recorder that lost power can leave this file damaged. The folder's own list is then used. */
    relief_status status =
        relief_yaml_read_file(metadata, MAX_METADATA_BYTES, read_metadata, &bag->names, &bag->metadata_damage);
    if (status == RELIEF_OK || (status == RELIEF_BAD_INPUT && bag->names.size)) return RELIEF_OK;
    return FAIL(error, status, "%s", bag->metadata_damage.message);
}

relief_status relief_bag_open(const char *path, bag_reader **opened, relief_error *error) {
    *opened = NULL;
    bag_reader *bag = calloc(1, sizeof *bag);
    if (!bag) return OUT_OF_MEMORY(error);
    relief_status status = find_files(bag, path, error);
    if (status != RELIEF_OK) {
        relief_bag_close(bag);
        return status;
    }
    bag->is_indexed = read_indexes(bag);
    relief_bag_rewind(bag);
    *opened = bag;
    return RELIEF_OK;
}

void relief_bag_close(bag_reader *bag) {
    if (!bag) return;
    relief_stream_close(&bag->stream);
    relief_buffer_free(&bag->names);
    relief_buffer_free(&bag->topics);
    relief_buffer_free(&bag->decompressed_message);
    free(bag);
}

void relief_bag_rewind(bag_reader *bag) {
    relief_stream_close(&bag->stream);
    bag->has_started = false;
    bag->next_name = 0;
    *bag->file_damage.message = '\0';
}

/* ---- Reading ---- */

bag_topic *relief_bag_topics(const bag_reader *bag, int *count) {
    *count = (int)(bag->topics.size / sizeof(bag_topic));
    return bag->topics.data;
}

bool relief_bag_is_indexed(const bag_reader *bag) { return bag->is_indexed; }

void relief_bag_locate(const bag_reader *bag, relief_error *error) {
    relief_error_prefix(error, "%s: %s %llu", bag->file_path, bag->stream.format->position_name,
                        (unsigned long long)bag->message.offset);
}

/* rosbag2 can compress each message on its own. CDR starts with a zero byte, so it never looks like zstd. */
static relief_status decompress_message(bag_reader *bag, relief_error *error) {
    bag_message *message = &bag->message;
    const bag_topic *topic = (bag_topic *)bag->topics.data + message->topic;
    if (topic->format != WIRE_CDR || !bytes_start_with(message->data, ZSTD_SIGNATURE)) return RELIEF_OK;
    buffer *plain = &bag->decompressed_message;
    bytes method = bytes_of("zstd", strlen("zstd"));
    relief_status status = relief_decompress(&bag->stream.file.decompressor, method, message->data, plain, error);
    message->data = bytes_of(plain->data, plain->size);
    if (status != RELIEF_OK) relief_bag_locate(bag, error);
    return status;
}

/* Opens the current file if that is still to do. */
static relief_status next_in_file(bag_reader *bag, const bag_message **message, relief_error *error) {
    if (!bag->stream.is_open) TRY(relief_stream_open(&bag->stream, bag->file_path, &bag->topics, false, error));
    return relief_stream_next(&bag->stream, message, error);
}

static relief_status report_damage(const bag_reader *bag, relief_error *error) {
    const relief_error *damage = *bag->file_damage.message ? &bag->file_damage : &bag->metadata_damage;
    return *damage->message ? REFUSE(error, "%s", damage->message) : RELIEF_OK;
}

relief_status relief_bag_next(bag_reader *bag, const bag_message **message, relief_error *error) {
    *message = NULL;
    while (!*message) {
        if (!bag->stream.is_open && !move_to_next_file(bag)) return report_damage(bag, error);
        relief_error cause;
        relief_status status = next_in_file(bag, message, &cause);
        if (!*message) relief_stream_close(&bag->stream);
        if (status == RELIEF_OK) continue;
        if (status != RELIEF_BAD_INPUT) return FAIL(error, status, "%s: %s", bag->file_path, cause.message);
        if (!*bag->file_damage.message) relief_error_set(&bag->file_damage, "%s: %s", bag->file_path, cause.message);
    }
    bag->message = **message;
    *message = &bag->message;
    return decompress_message(bag, error);
}
