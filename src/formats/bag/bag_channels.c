/* What the readers of bag formats call: a file's bytes, its channels, and the messages that it gives. */
#include <unistd.h>

#include "formats/bag/bag_file.h"
#include "formats/text/text.h"

relief_status relief_bag_read(bag_file *file, uint64_t size, buffer *into, bytes *read, relief_error *error) {
    if (file->cursor > file->size || size > file->size - file->cursor)
        return REFUSE(error, "the file ends, at %llu bytes, before this record does; it is cut or damaged",
                      (unsigned long long)file->size);
    if (size > LARGEST_RECORD) return REFUSE(error, "a record may have at most %zu MiB", LARGEST_RECORD >> 20);
    TRY(relief_buffer_resize(into, size, error));
    if (pread(file->descriptor, into->data, size, (off_t)file->cursor) != (ssize_t)size)
        return REFUSE(error, "it cannot be read: %m");
    file->cursor += size, *read = bytes_of(into->data, size);
    return RELIEF_OK;
}

int relief_bag_topic_of(const bag_file *file, uint64_t channel) {
    return channel < file->channels.size / sizeof(int) ? ((const int *)file->channels.data)[channel] - 1 : -1;
}

static bag_topic *topic_at(const bag_file *file, int topic) { return (bag_topic *)file->topics->data + topic; }

relief_status relief_bag_declare(bag_file *file, uint64_t channel, bytes name, bytes type, wire_format format,
                                 relief_error *error) {
    if (relief_bag_topic_of(file, channel) >= 0) return RELIEF_OK;
    if (channel >= MOST_CHANNELS) return REFUSE(error, "a file may have at most %d channels", MOST_CHANNELS);
    bag_topic declared = {.format = format};
    relief_printable(name.data, name.size, declared.name, sizeof declared.name);
    relief_printable(type.data, type.size, declared.type, sizeof declared.type);

    int topic = 0, count = (int)(file->topics->size / sizeof declared);
    for (; topic < count; topic++) {
        const bag_topic *known = topic_at(file, topic);
        if (known->format == format && !strcmp(known->name, declared.name) && !strcmp(known->type, declared.type))
            break;
    }
    if (topic == MOST_TOPICS) return REFUSE(error, "a bag may have at most %d topics", MOST_TOPICS);
    if (topic == count) TRY(relief_buffer_append(file->topics, &declared, sizeof declared, error));
    TRY(relief_buffer_zero_extend(&file->channels, (channel + 1) * sizeof topic, error));
    ((int *)file->channels.data)[channel] = topic + 1;
    return RELIEF_OK;
}

void relief_bag_count(bag_file *file, uint64_t channel, uint64_t messages) {
    int topic = relief_bag_topic_of(file, channel);
    if (file->counts && topic >= 0) topic_at(file, topic)->indexed += messages;
}

bool relief_bag_skips(const bag_file *file, uint64_t channel) {
    int topic = relief_bag_topic_of(file, channel);
    return topic >= 0 && topic_at(file, topic)->skipped;
}

void relief_bag_mark(const bag_file *file, bag_span *span, uint64_t channel) {
    int topic = relief_bag_topic_of(file, channel);
    span->topics |= topic < 0 ? UINT64_MAX : (uint64_t)1 << topic % 64;
}

relief_status relief_bag_add(bag_file *file, bag_piece *piece, uint64_t channel, int64_t log_time, bytes data,
                             relief_error *error) {
    enum { MOST_IN_A_CHUNK = 1 << 20 };
    bag_message message = {.topic = relief_bag_topic_of(file, channel), .log_time = log_time, .data = data};
    if (message.topic < 0)
        return REFUSE(error, "a message is on channel %llu, which was never declared", (unsigned long long)channel);
    if (piece->messages.size / sizeof message == MOST_IN_A_CHUNK)
        return REFUSE(error, "a chunk may hold at most %d messages", MOST_IN_A_CHUNK);
    if (relief_bag_skips(file, channel)) return RELIEF_OK;
    return relief_buffer_append(&piece->messages, &message, sizeof message, error);
}
