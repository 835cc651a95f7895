/* Parses and edits a directory of GeoTIFF keys. What they mean is decided in crs/coordinate_system.c. */
#include "formats/geotiff/geo_keys.h"

enum { SPARE_KEYS = 2 };

void relief_geo_keys_clear(geo_keys *keys) { *keys = (geo_keys){.header.version = {1, 1, 0}}; }

static const geo_key *find_key(const geo_keys *keys, int id, int table) {
    for (int i = 0; i < keys->header.key_count; i++)
        if (keys->keys[i].id == id && keys->keys[i].table == table) return &keys->keys[i];
    return NULL;
}

int relief_geo_key_value(const geo_keys *keys, int id) {
    const geo_key *key = find_key(keys, id, 0);
    return key ? key->value : 0;
}

double relief_geo_key_number(const geo_keys *keys, int id) {
    const geo_key *key = find_key(keys, id, GEO_NUMBERS_TAG);
    return key && key->count ? keys->numbers[key->value] : 0;
}

void relief_geo_keys_put(geo_keys *keys, geo_key key) {
    size_t count = keys->header.key_count;
    size_t i = 0;
    while (i < count && keys->keys[i].id < key.id)
        i++;
    if (i == count || keys->keys[i].id != key.id) {
        memmove(&keys->keys[i + 1], &keys->keys[i], (count - i) * sizeof key);
        keys->header.key_count++;
    }
    keys->keys[i] = key;
}

void relief_geo_keys_put_value(geo_keys *keys, int id, int value) {
    relief_geo_keys_put(keys, (geo_key){.id = (uint16_t)id, .count = 1, .value = (uint16_t)value});
}

void relief_geo_keys_truncate(geo_keys *keys, int first_id) {
    while (keys->header.key_count && keys->keys[keys->header.key_count - 1].id >= first_id)
        keys->header.key_count--;
}

static bool is_usable(geo_key key, size_t number_count, size_t text_size) {
    size_t end = (size_t)key.value + key.count;
    if (!key.id) return false;
    if (key.table == GEO_NUMBERS_TAG) return end <= number_count;
    if (key.table == GEO_TEXT_TAG) return end <= text_size;
    return !key.table && key.count == 1 && key.value;
}

relief_status relief_geo_keys_parse(geo_keys *keys, bytes directory, bytes numbers, bytes text, relief_error *error) {
    relief_geo_keys_clear(keys);
    take_bytes(&directory, sizeof keys->header.version);
    int count = take_u16(&directory);
    if (count > MAX_GEO_KEYS - SPARE_KEYS || numbers.size > sizeof keys->numbers || text.size >= sizeof keys->text)
        return REFUSE(error, "its GeoTIFF keys are more than any coordinate system needs");
    while (numbers.size >= sizeof(double))
        keys->numbers[keys->number_count++] = take_f64(&numbers);
    /* LAS ends each text with a zero byte, where TIFF uses '|'. */
    for (size_t i = 0; i < text.size; i++)
        keys->text[i] = (char)(text.data[i] ? text.data[i] : '|');

    for (int i = 0; i < count; i++) {
        geo_key key;
        key.id = take_u16(&directory);
        key.table = take_u16(&directory);
        key.count = take_u16(&directory);
        key.value = take_u16(&directory);
        if (is_usable(key, keys->number_count, text.size)) relief_geo_keys_put(keys, key);
    }
    return directory.cut ? REFUSE(error, "its GeoTIFF keys are cut short") : RELIEF_OK;
}
