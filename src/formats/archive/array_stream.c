/* Encodes and decodes the name, type and size that come before each array's values. */
#include "formats/archive/array_stream.h"

#include <string.h>

#include "base/error.h"

size_t relief_encode_array_header(const relief_array *array, uint8_t header[MAX_ARRAY_HEADER_BYTES]) {
    uint64_t count = array->rows * array->columns;
    header[0] = (uint8_t)strlen(array->name);
    uint8_t *type = mempcpy(header + 1, array->name, header[0]);
    *type = (uint8_t)array->type;
    uint8_t *end = mempcpy(type + 1, &count, sizeof count);
    return (size_t)(end - header);
}

static relief_status read_array_header(array_reader *reader, array_header *header) {
    uint8_t name_length;
    TRY(reader->read(reader, &name_length, sizeof name_length));
    TRY(reader->read(reader, header->name, name_length));
    header->name[name_length] = '\0';
    TRY(reader->read(reader, &header->type, sizeof header->type));
    return reader->read(reader, &header->count, sizeof header->count);
}

static relief_status load_array(relief_archive *archive, const relief_array *array) {
    array_reader *reader = (array_reader *)archive;
    if (!reader->has_header) TRY(read_array_header(reader, &reader->header));
    bool is_absent = strcmp(reader->header.name, array->name) != 0;
    reader->has_header = is_absent;
    if (is_absent) return array->is_optional ? RELIEF_OK : REFUSE(archive->error, "it lacks %s", array->name);
    if (reader->header.type != array->type || reader->header.count != array->rows * array->columns)
        return REFUSE(archive->error, "its %s has the wrong type or size", array->name);
    for (size_t row = 0; row < array->rows; row++) {
        uint8_t *values = (uint8_t *)array->values + row * array->row_bytes;
        TRY(reader->read(reader, values, array->columns * relief_value_bytes(array->type)));
        /* A bool that holds anything but 0 or 1 is undefined behaviour. */
        if (array->type == RELIEF_VALUE_BOOL)
            for (size_t i = 0; i < array->columns; i++)
                values[i] = values[i] != 0;
    }
    return RELIEF_OK;
}

relief_status relief_array_reader_open(array_reader *reader, uint32_t version, stream_read *read, relief_error *error) {
    if (version > STATE_VERSION) return refuse_version(error, version);
    if (!version) return REFUSE(error, "it is damaged: it has no version");
    *reader = (array_reader){.archive = {.is_loading = true, .exchange = load_array, .error = error}, .read = read};
    return RELIEF_OK;
}
