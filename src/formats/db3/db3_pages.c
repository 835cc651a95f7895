/* Reads the leaf pages of tables, as https://www.sqlite.org/fileformat2.html describes them.
 * A recorder only appends rows, so its leaves lie in the file in the order of their rows. */
#include "formats/db3/db3_pages.h"

#include <unistd.h>

enum { TABLE_LEAF_PAGE = 0x0D, LEAF_HEADER_BYTES = 8, MIN_USABLE_BYTES = 480 };

/* Returns a reader of the page. It has `cut` set if the page is not in the file. */
static bytes read_page(const page_scanner *scanner, const bag_file *file, uint64_t number, buffer *memory) {
    off_t offset = (off_t)((number - 1) * scanner->page_bytes);
    if (!number || pread(file->descriptor, memory->data, scanner->page_bytes, offset) != (ssize_t)scanner->page_bytes)
        return (bytes){.cut = true};
    return (bytes){.data = memory->data, .size = scanner->usable_bytes, .big_endian = true};
}

/* Each of up to eight bytes gives 7 bits, and its top bit says that more follow. A ninth byte gives 8 bits. */
static uint64_t take_varint(bytes *from) {
    uint64_t value = 0;
    for (int i = 0; i < 8; i++) {
        uint8_t next = take_u8(from);
        value = value << 7 | (next & 0x7F);
        if (!(next & 0x80)) return value;
    }
    return value << 8 | take_u8(from);
}

/* Finds the next cell of any table. Returns false at the end of the file. */
static bool next_cell(page_scanner *scanner, const bag_file *file, bytes *cell) {
    while (scanner->next_cell == scanner->cell_count) {
        scanner->page_number++;
        bytes header = read_page(scanner, file, scanner->page_number, &scanner->page);
        if (header.cut) return false;
        bool is_leaf = take_u8(&header) == TABLE_LEAF_PAGE;
        take_u16(&header); /* the first free block */
        scanner->cell_count = is_leaf ? take_u16(&header) : 0;
        scanner->next_cell = 0;
    }
    *cell = (bytes){.data = scanner->page.data, .size = scanner->usable_bytes, .big_endian = true};
    bytes offsets = *cell;
    take_bytes(&offsets, LEAF_HEADER_BYTES + sizeof(uint16_t) * scanner->next_cell);
    take_bytes(cell, take_u16(&offsets));
    scanner->next_cell++;
    return true;
}

/* Returns how much of a record is stored in its cell. The rest is in a chain of overflow pages. */
static size_t local_size(size_t usable_bytes, size_t record_size) {
    size_t max_local = usable_bytes - 35;
    size_t min_local = (usable_bytes - 12) * 32 / 255 - 23;
    if (record_size <= max_local) return record_size;
    size_t fills_the_chain = min_local + (record_size - min_local) % (usable_bytes - sizeof(uint32_t));
    return fills_the_chain <= max_local ? fills_the_chain : min_local;
}

/* Reads a value whose serial type is one of the integer types. Returns false for any other type. */
static bool take_integer(bytes *from, uint64_t type, uint64_t *value) {
    enum { CONSTANT_ZERO = 8, CONSTANT_ONE = 9 };
    static const size_t sizes[] = {0, 1, 2, 3, 4, 6, 8};
    *value = type == CONSTANT_ONE;
    if (type == CONSTANT_ZERO || type == CONSTANT_ONE) return true;
    if (type < 1 || type >= sizeof sizes / sizeof *sizes) return false;
    *value = take_unsigned(from, sizes[type]);
    return true;
}

typedef struct message_row {
    uint64_t id;
    uint64_t channel;
    uint64_t time;
    size_t data_size;
    bytes local_data; /* the start of the data */
    uint32_t first_overflow_page;
} message_row;

/* Only the table of messages has the columns (row id, integer, integer, blob). */
static bool parse_message_row(const page_scanner *scanner, bytes cell, message_row *row) {
    enum { FIRST_BLOB_TYPE = 12 };
    uint64_t record_size = take_varint(&cell);
    row->id = take_varint(&cell);
    if (record_size > MAX_RECORD_BYTES) return false;
    bytes values = take_bytes(&cell, local_size(scanner->usable_bytes, record_size));
    size_t overflow_size = record_size - values.size;
    row->first_overflow_page = overflow_size ? take_u32(&cell) : 0;

    /* A record starts with the size of its header, and then the type of each column. */
    bytes size_field = values;
    bytes types = take_bytes(&values, take_varint(&size_field));
    take_varint(&types);
    if (take_varint(&types) != 0) return false; /* the id is stored as NULL, since it equals the row id */
    if (!take_integer(&values, take_varint(&types), &row->channel)) return false;
    if (!take_integer(&values, take_varint(&types), &row->time)) return false;
    uint64_t data_type = take_varint(&types);
    row->local_data = values;
    row->data_size = values.size + overflow_size;
    return !cell.cut && !values.cut && !types.cut && !types.size && data_type == FIRST_BLOB_TYPE + 2 * row->data_size;
}

static relief_status read_data(page_scanner *scanner, const bag_file *file, const message_row *row, buffer *data,
                               relief_error *error) {
    data->size = 0;
    TRY(relief_buffer_append(data, row->local_data.data, row->local_data.size, error));
    uint32_t next_page = row->first_overflow_page;
    while (data->size < row->data_size) {
        bytes page = read_page(scanner, file, next_page, &scanner->overflow_page);
        if (page.cut) return RELIEF_NO_RESULT;
        next_page = take_u32(&page);
        TRY(relief_buffer_append(data, page.data, min_size(page.size, row->data_size - data->size), error));
    }
    return RELIEF_OK;
}

relief_status relief_db3_scan_message(page_scanner *scanner, bag_file *file, message_batch *batch,
                                      relief_error *error) {
    if (scanner->usable_bytes < MIN_USABLE_BYTES || scanner->usable_bytes > scanner->page_bytes)
        return RELIEF_NO_RESULT;
    TRY(relief_buffer_resize(&scanner->page, scanner->page_bytes, error));
    TRY(relief_buffer_resize(&scanner->overflow_page, scanner->page_bytes, error));
    message_row row;
    bool is_found = false;
    while (!is_found) {
        bytes cell;
        if (!next_cell(scanner, file, &cell)) return RELIEF_NO_RESULT;
        /* A page that SQLite has freed can hold old copies of rows. */
        is_found = parse_message_row(scanner, cell, &row) && row.id > scanner->last_row;
    }
    scanner->last_row = row.id;
    file->cursor = row.id + 1;
    /* The row of a topic can be lost too. */
    if (relief_bag_topic_of(file, row.channel) < 0 || relief_bag_skips_channel(file, row.channel)) return RELIEF_OK;
    TRY(read_data(scanner, file, &row, &batch->raw, error));
    bytes data = bytes_of(batch->raw.data, batch->raw.size);
    return relief_bag_add_message(file, batch, row.channel, (int64_t)row.time, data, error);
}
