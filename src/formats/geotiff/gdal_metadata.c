/* Picks a few items out of GDAL's XML, through Expat. */
#include "formats/geotiff/gdal_metadata.h"

#include <expat.h>
#include <strings.h>

enum { NO_ITEM = -1 };

/* A side file has an element for each item. The tag has <Item role="..."> elements. */
static const struct {
    const char *element;
    const char *role;
} item_names[GDAL_ITEMS] = {
    [GDAL_NO_DATA] = {"NoDataValue", NULL},
    [GDAL_SCALE] = {"Scale", "scale"},
    [GDAL_OFFSET] = {"Offset", "offset"},
    [GDAL_UNIT] = {"UnitType", "unittype"},
    [GDAL_SRS] = {"SRS", NULL},
    [GDAL_GEO_TRANSFORM] = {"GeoTransform", NULL},
};

typedef struct xml_reader {
    gdal_metadata *metadata;
    int depth;
    int item;      /* the one whose text is being read, or NO_ITEM */
    size_t length; /* of that text so far */
    bool has_overflowed;
} xml_reader;

static const char *role_of(const char **attributes) {
    for (int i = 0; attributes[i]; i += 2)
        if (strcmp(attributes[i], "role") == 0) return attributes[i + 1];
    return "";
}

static void start_element(void *context, const char *name, const char **attributes) {
    /* The items are in the root or in a band. Other programs keep XML of their own further down. */
    enum { MAX_ITEM_DEPTH = 3 };
    xml_reader *reader = context;
    reader->depth++;
    reader->item = NO_ITEM;
    reader->length = 0;
    if (reader->depth > MAX_ITEM_DEPTH) return;
    for (int i = 0; i < GDAL_ITEMS; i++) {
        bool has_role = item_names[i].role && strcasecmp(role_of(attributes), item_names[i].role) == 0;
        if (has_role || strcmp(name, item_names[i].element) == 0) reader->item = i;
    }
}

static void add_text(void *context, const char *text, int size) {
    xml_reader *reader = context;
    if (reader->item == NO_ITEM) return;
    char *item = reader->metadata->items[reader->item];
    for (int i = 0; i < size; i++) {
        bool is_leading_space = !reader->length && text[i] > 0 && text[i] <= ' ';
        if (is_leading_space) continue;
        if (reader->length + 1 == MAX_GEO_TEXT) {
            reader->has_overflowed = true;
            return;
        }
        item[reader->length++] = text[i];
        item[reader->length] = '\0';
    }
}

static void end_element(void *context, const char *name) {
    (void)name;
    xml_reader *reader = context;
    if (reader->item != NO_ITEM) {
        char *item = reader->metadata->items[reader->item];
        while (reader->length && strchr(" \t\r\n", item[reader->length - 1]))
            item[--reader->length] = '\0';
    }
    reader->item = NO_ITEM;
    reader->depth--;
}

relief_status relief_parse_gdal_metadata(bytes xml, gdal_metadata *metadata, relief_error *error) {
    if (bytes_start_with(xml, "\xEF\xBB\xBF")) take_bytes(&xml, 3); /* a byte order mark */
    if (!xml.size) return RELIEF_OK;
    /* GDAL stores descriptions in whatever encoding it was given. In Latin-1 every byte is valid. */
    XML_Parser parser = XML_ParserCreate("ISO-8859-1");
    if (!parser) return OUT_OF_MEMORY(error);
    xml_reader reader = {.metadata = metadata, .item = NO_ITEM};
    XML_SetUserData(parser, &reader);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    XML_Parse(parser, (const char *)xml.data, (int)xml.size, true);
    enum XML_Error cause = XML_GetErrorCode(parser);
    unsigned long line = XML_GetCurrentLineNumber(parser);
    XML_ParserFree(parser);

    if (cause == XML_ERROR_NO_MEMORY) return OUT_OF_MEMORY(error);
    if (cause != XML_ERROR_NONE)
        return REFUSE(error, "line %lu: this is not valid XML: %s", line, XML_ErrorString(cause));
    return reader.has_overflowed ? REFUSE(error, "an item is longer than %d bytes", MAX_GEO_TEXT - 1) : RELIEF_OK;
}
