/* Opens one file of a bag, and merges its chunks by time. Converters often write one topic after another. */
#include "formats/bag/bag_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/portable.h"

#define MOST_OPEN_BYTES ((size_t)48 << 20) /* past this, chunks that overlap are taken one after another */

static void note_damage(bag_file *file, relief_status status, const relief_error *cause) {
    if (file->damage == RELIEF_OK) file->damage = status, file->damage_cause = *cause;
}

/* rosbag2 can compress whole files, and neither SQLite nor an index can be read in that form. */
static relief_status unpack(bag_file *file, relief_error *error) {
    relief_error cause;
    relief_status status = relief_decompress_file(file->descriptor, &file->unpacked, &cause);
    if (!file->unpacked.is_open)
        return status == RELIEF_OK ? REFUSE(error, "it unpacks to nothing") : FAIL(error, status, "%s", cause.message);
    if (status != RELIEF_OK) note_damage(file, status, &cause);
    close(file->descriptor), file->descriptor = file->unpacked.descriptor;
    return RELIEF_OK;
}

static bool starts_with(const bag_file *file, const char *magic) {
    char start[32];
    size_t length = strlen(magic);
    return pread(file->descriptor, start, length, 0) == (ssize_t)length && memcmp(start, magic, length) == 0;
}

static int by_offset(const void *first, const void *second) {
    const bag_span *a = first, *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static int by_start(const void *first, const void *second) {
    const bag_span *a = first, *b = second;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : by_offset(a, b);
}

/* An index that is not whole, or that lists a chunk twice, is left aside. */
static void order_spans(bag_file *file) {
    bag_span *spans = file->spans.data;
    size_t count = file->spans.size / sizeof *spans;
    if (!count) return;
    qsort(spans, count, sizeof *spans, by_offset);
    for (size_t i = 1; i < count; i++)
        file->is_indexed &= spans[i].offset != spans[i - 1].offset;
    if (file->is_indexed)
        qsort(spans, count, sizeof *spans, by_start);
    else
        file->spans.size = 0;
}

relief_status relief_bag_file_open(bag_file *file, const char *path, buffer *topics, bool counts, relief_error *error) {
    static const bag_format *const formats[] = {&relief_mcap_format, &relief_ros1_format, &relief_db3_format};
    *file = (bag_file){.path = path, .topics = topics, .counts = counts};
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) return REFUSE(error, "it is not a plain file");
    if ((file->descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0) return REFUSE(error, "%m");
    file->is_open = true;
    if (starts_with(file, "\x28\xB5\x2F\xFD")) TRY(unpack(file, error));
    if (fstat(file->descriptor, &facts) != 0) return REFUSE(error, "%m");
    file->size = (uint64_t)facts.st_size;
    for (int i = 0; i < LENGTH(formats); i++)
        if (starts_with(file, formats[i]->magic)) file->format = formats[i];
    if (!file->format && file->damage != RELIEF_OK) return FAIL(error, file->damage, "%s", file->damage_cause.message);
    if (!file->format) return REFUSE(error, "offset 0: it does not start as an MCAP, db3 or ROS 1 bag 2.0 file does");
    TRY(file->format->begin(file, error));
    order_spans(file);
    return RELIEF_OK;
}

static void free_piece(bag_piece *piece) {
    relief_buffer_free(&piece->raw), relief_buffer_free(&piece->plain), relief_buffer_free(&piece->messages);
}

void relief_bag_file_close(bag_file *file) {
    relief_db3_close(file);
    if (file->is_open) close(file->descriptor);
    for (int i = 0; i < MOST_OPEN_PIECES; i++)
        free_piece(&file->pieces[i]);
    relief_buffer_free(&file->channels), relief_buffer_free(&file->schemas), relief_buffer_free(&file->spans);
    relief_decompressor_free(&file->decompressor);
    *file = (bag_file){0};
}

static int by_time(const void *first, const void *second) {
    const bag_message *a = first, *b = second;
    if (a->log_time != b->log_time) return a->log_time < b->log_time ? -1 : 1;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    return (a->data.data > b->data.data) - (a->data.data < b->data.data);
}

static const bag_message *head_of(const bag_piece *piece) { return (bag_message *)piece->messages.data + piece->next; }

static bag_piece *earliest_piece(bag_file *file) {
    bag_piece *earliest = NULL;
    for (bag_piece *piece = file->pieces; piece < file->pieces + file->open_pieces; piece++)
        if (!earliest || by_time(head_of(piece), head_of(earliest)) < 0) earliest = piece;
    return earliest;
}

static uint64_t wanted_topics(const bag_file *file) {
    uint64_t wanted = 0;
    const bag_topic *topics = file->topics->data;
    for (size_t i = 0; i < file->topics->size / sizeof *topics; i++)
        wanted |= (uint64_t)!topics[i].skipped << i % 64;
    return wanted;
}

/* Moves the cursor to the next chunk, if that may hold a message from before those at hand. */
static bool needs_piece(bag_file *file) {
    if (file->ended || !file->spans.size) return !file->ended && !file->open_pieces;
    size_t held = 0, count = file->spans.size / sizeof(bag_span);
    for (int i = 0; i < file->open_pieces; i++)
        held += file->pieces[i].raw.room + file->pieces[i].plain.room;
    if (file->open_pieces == MOST_OPEN_PIECES || held > MOST_OPEN_BYTES) return false;
    while (file->next_span < count) {
        const bag_span *span = (const bag_span *)file->spans.data + file->next_span;
        if (file->open_pieces && span->start > head_of(earliest_piece(file))->log_time) return false;
        file->next_span++, file->cursor = span->offset;
        if (span->topics & wanted_topics(file)) return true;
    }
    return false;
}

static void load_piece(bag_file *file) {
    bag_piece *piece = &file->pieces[file->open_pieces];
    piece->messages.size = piece->next = 0;
    uint64_t offset = file->cursor;
    relief_error cause;
    relief_status status = file->format->read(file, piece, &cause);
    if (status != RELIEF_OK) {
        relief_error_prefix(&cause, "%s %llu", file->format->place, (unsigned long long)offset);
        note_damage(file, status, &cause), file->ended = true;
    }
    bag_message *messages = piece->messages.data;
    size_t count = piece->messages.size / sizeof *messages;
    for (size_t i = 0; i < count; i++)
        messages[i].offset = offset;
    if (count) qsort(messages, count, sizeof *messages, by_time), file->open_pieces++;
}

/* One spare piece keeps its memory, for the next chunk. */
static void retire_pieces(bag_file *file) {
    for (int i = file->open_pieces - 1; i >= 0; i--) {
        bag_piece used = file->pieces[i];
        if (used.next < used.messages.size / sizeof(bag_message)) continue;
        if (file->open_pieces < MOST_OPEN_PIECES) free_piece(&file->pieces[file->open_pieces]);
        file->pieces[i] = file->pieces[--file->open_pieces], file->pieces[file->open_pieces] = used;
    }
}

relief_status relief_bag_file_next(bag_file *file, const bag_message **message, relief_error *error) {
    retire_pieces(file);
    while (needs_piece(file))
        load_piece(file);
    bag_piece *piece = earliest_piece(file);
    *message = piece ? head_of(piece) : NULL;
    if (piece) return piece->next++, RELIEF_OK;
    return file->damage == RELIEF_OK ? RELIEF_OK : FAIL(error, file->damage, "%s", file->damage_cause.message);
}
