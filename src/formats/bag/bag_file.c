/* The services that all the readers of bag formats share. */
#include "formats/bag/bag_file.h"

#include <unistd.h>

#include "formats/text/text.h"

/* These limits bound the memory that a damaged file can ask for. */
enum { MAX_CHANNELS = 1 << 16, MAX_MESSAGES_IN_CHUNK = 1 << 20 };

relief_status relief_bag_refuse_cut(const bag_file *file, relief_error *error) {
    return REFUSE(error, "the file ends, at %llu bytes, before this record does; it is cut or damaged",
                  (unsigned long long)file->size);
}

relief_status relief_bag_read(bag_file *file, uint64_t size, buffer *memory, bytes *data, relief_error *error) {
    if (file->cursor > file->size || size > bytes_left(file)) return relief_bag_refuse_cut(file, error);
    if (size > MAX_RECORD_BYTES) return REFUSE(error, "a record may have at most %zu MiB", MAX_RECORD_BYTES >> 20);
    TRY(relief_buffer_resize(memory, size, error));
    if (pread(file->descriptor, memory->data, size, (off_t)file->cursor) != (ssize_t)size)
        return REFUSE(error, "it cannot be read: %m");
    file->cursor += size;
    *data = bytes_of(memory->data, size);
    return RELIEF_OK;
}

relief_status relief_bag_read_rest(bag_file *file, buffer *memory, bytes *data, relief_error *error) {
    return relief_bag_read(file, min_size(bytes_left(file), MAX_RECORD_BYTES), memory, data, error);
}

relief_status relief_bag_decompress_start(bag_file *file, message_batch *batch, bytes method, bytes *records,
                                          relief_error *error) {
    /* Decompression is expected to fail where the data ends. */
    if (relief_decompress(&file->decompressor, method, *records, &batch->decompressed, NULL) == RELIEF_NO_MEMORY)
        return OUT_OF_MEMORY(error);
    *records = bytes_of(batch->decompressed.data, batch->decompressed.size);
    return RELIEF_OK;
}

int relief_bag_topic_of(const bag_file *file, uint64_t channel) {
    const int *channels = file->channels.data;
    return channel < file->channels.size / sizeof *channels ? channels[channel] - 1 : -1;
}

static bag_topic *topic_at(const bag_file *file, int topic) { return (bag_topic *)file->topics->data + topic; }

static relief_status find_or_add_topic(bag_file *file, const bag_topic *wanted, int *topic, relief_error *error) {
    int count = (int)(file->topics->size / sizeof *wanted);
    for (*topic = 0; *topic < count; ++*topic) {
        const bag_topic *known = topic_at(file, *topic);
        bool has_same_names = strcmp(known->name, wanted->name) == 0 && strcmp(known->type, wanted->type) == 0;
        if (has_same_names && known->format == wanted->format) return RELIEF_OK;
    }
    if (count == MAX_TOPICS) return REFUSE(error, "a bag may have at most %d topics", MAX_TOPICS);
    return relief_buffer_append(file->topics, wanted, sizeof *wanted, error);
}

relief_status relief_bag_declare_channel(bag_file *file, uint64_t channel, bytes name, bytes type, wire_format format,
                                         relief_error *error) {
    if (relief_bag_topic_of(file, channel) >= 0) return RELIEF_OK;
    if (channel >= MAX_CHANNELS) return REFUSE(error, "a file may have at most %d channels", MAX_CHANNELS);
    bag_topic declared = {.format = format};
    relief_printable(name.data, name.size, declared.name, sizeof declared.name);
    relief_printable(type.data, type.size, declared.type, sizeof declared.type);
    int topic;
    TRY(find_or_add_topic(file, &declared, &topic, error));
    TRY(relief_buffer_zero_extend(&file->channels, (channel + 1) * sizeof topic, error));
    ((int *)file->channels.data)[channel] = topic + 1;
    return RELIEF_OK;
}

bool relief_bag_skips_channel(const bag_file *file, uint64_t channel) {
    int topic = relief_bag_topic_of(file, channel);
    return topic >= 0 && topic_at(file, topic)->skipped;
}

void relief_bag_count_messages(bag_file *file, uint64_t channel, uint64_t count) {
    int topic = relief_bag_topic_of(file, channel);
    if (file->counts_messages && topic >= 0) topic_at(file, topic)->indexed += count;
}

/* An undeclared channel could be any topic. */
uint64_t relief_bag_channel_mask(const bag_file *file, uint64_t channel) {
    int topic = relief_bag_topic_of(file, channel);
    return topic < 0 ? UINT64_MAX : topic_bit((size_t)topic);
}

relief_status relief_bag_add_message(bag_file *file, message_batch *batch, uint64_t channel, int64_t log_time,
                                     bytes data, relief_error *error) {
    bag_message message = {.topic = relief_bag_topic_of(file, channel), .log_time = log_time, .data = data};
    if (message.topic < 0)
        return REFUSE(error, "a message is on channel %llu, which was never declared", (unsigned long long)channel);
    if (batch->messages.size / sizeof message == MAX_MESSAGES_IN_CHUNK)
        return REFUSE(error, "a chunk may hold at most %d messages", MAX_MESSAGES_IN_CHUNK);
    if (relief_bag_skips_channel(file, channel)) return RELIEF_OK;
    return relief_buffer_append(&batch->messages, &message, sizeof message, error);
}
