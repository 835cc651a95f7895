/* RFC 7946 knows only longitude and latitude. The member "crs" of the 2008 specification, which GDAL and QGIS read,
 * says that these coordinates are others. */
#include "formats/geojson/foothold_writer.h"

#include <jansson.h>

#include "formats/common/digits.h"

#define LOCAL_SYSTEM "LOCAL_CS[\"odometry\",UNIT[\"metre\",1],AXIS[\"x\",EAST],AXIS[\"y\",NORTH]]"
#define LOCAL_SYSTEM_IN_UNITS "LOCAL_CS[\"local\",UNIT[\"unit\",%.17g],AXIS[\"x\",EAST],AXIS[\"y\",NORTH]]"

/* Rings may pass within a hundredth of a millimetre of each other, and must stay apart. */
enum { PLAN_DECIMALS = 6, HEIGHT_DECIMALS = 4 };

relief_status relief_geojson_begin(const foothold_writer *writer, relief_error *error) {
    const coordinate_system *system = writer->system;
    char local[sizeof LOCAL_SYSTEM_IN_UNITS + MAX_NUMBER_BYTES] = LOCAL_SYSTEM;
    if (system->metres[0] != 1) snprintf(local, sizeof local, LOCAL_SYSTEM_IN_UNITS, system->metres[0]);
    json_t *crs =
        json_pack("{ss s{ss}}", "type", "name", "properties", "name", *system->definition ? system->definition : local);
    if (!crs) return REFUSE_IF_NOT_MEMORY(error, "the coordinate system's definition is not UTF-8 text");
    fputs("{\"type\": \"FeatureCollection\", \"name\": \"footholds\", \"crs\": ", writer->file);
    json_dumpf(crs, writer->file, 0);
    json_decref(crs);
    fputs(", \"features\": [", writer->file);
    return RELIEF_OK;
}

static void write_position(const foothold_writer *writer, relief_vertex vertex) {
    char text[3 * MAX_NUMBER_BYTES + 1];
    char *end = text + sizeof text;
    char *start = put_decimal(end, vertex.z, HEIGHT_DECIMALS, ']');
    start = put_decimal(start, vertex.y / writer->system->metres[0], PLAN_DECIMALS, ',');
    start = put_decimal(start, vertex.x / writer->system->metres[0], PLAN_DECIMALS, ',');
    *--start = '[';
    fwrite(start, 1, (size_t)(end - start), writer->file);
}

static void write_polygon(const foothold_writer *writer, const relief_polygon *polygon) {
    fputs("{\"type\": \"Polygon\", \"coordinates\": [", writer->file);
    for (const relief_ring *ring = polygon->rings; ring < polygon->rings + polygon->ring_count; ring++) {
        fputs(ring == polygon->rings ? "[" : ",[", writer->file);
        for (size_t i = 0; i < ring->count; i++) {
            write_position(writer, ring->vertices[i]);
            fputc(',', writer->file);
        }
        write_position(writer, ring->vertices[0]);
        fputc(']', writer->file);
    }
    fputs("]}", writer->file);
}

static void write_feature(const foothold_writer *writer, const relief_foothold *region, const relief_polygon *polygon,
                          double margin) {
    bool is_outline = polygon == &region->outline;
    double unit = writer->system->metres[0];
    fprintf(writer->file,
            "%s\n{\"type\": \"Feature\", \"properties\": {\"region\": %zu, \"kind\": \"%s\", \"margin\": %.4f, "
            "\"centre\": [%.4f, %.4f, %.4f], \"normal\": [%.6f, %.6f, %.6f], \"area\": %.4f, \"roughness\": %.4f}, "
            "\"geometry\": ",
            writer->regions || !is_outline ? "," : "", writer->regions, is_outline ? "outline" : "inset",
            is_outline ? 0 : margin, region->centre[0] / unit, region->centre[1] / unit, region->centre[2],
            region->normal[0], region->normal[1], region->normal[2], region->area, region->roughness);
    write_polygon(writer, polygon);
    fputc('}', writer->file);
}

void relief_geojson_add(foothold_writer *writer, const relief_foothold_set *found) {
    for (const relief_foothold *region = found->regions; region < found->regions + found->count; region++) {
        write_feature(writer, region, &region->outline, found->margin);
        for (size_t i = 0; i < region->inset_count; i++)
            write_feature(writer, region, &region->insets[i], found->margin);
        writer->regions++;
    }
}

void relief_geojson_end(const foothold_writer *writer) { fputs("\n]}\n", writer->file); }
