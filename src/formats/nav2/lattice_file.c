/* Reads and writes Nav2's JSON file of lattice primitives.
 * The poses of a primitive are in the lattice's axes, and leave out its start. */
#include <relief/plan_io.h>

#include "base/json.h"
#include "base/portable.h"
#include "files/output.h"
#include "formats/text/text.h"

enum { MAX_FILE_BYTES = 1 << 25, MAX_POSES_WRITTEN = 1000 };

#define POSE_TOLERANCE 0.1    /* grid spacings; Nav2's generator rounds its poses */
#define LENGTH_TOLERANCE 0.01 /* of the distance so far; the chords between poses are shorter than the arc */
#define MAX_END_CELLS 1e9     /* fits in an int */

/* ---- Reading ---- */

static relief_status read_number(json_t *object, const char *key, double *number, relief_error *error) {
    if (json_unpack(json_object_get(object, key), "F", number) == 0) return RELIEF_OK;
    return REFUSE(error, "\"%s\" must be there, and be a number", key);
}

static relief_status read_heading(json_t *item, const char *key, int count, int *heading, relief_error *error) {
    double number;
    TRY(read_number(item, key, &number, error));
    if (!(number >= 0 && number < count && number == floor(number)))
        return REFUSE(error, "%s is %g, but there are %d headings", key, number, count);
    *heading = (int)number;
    return RELIEF_OK;
}

static relief_status read_pose(json_t *list, relief_placement *pose, relief_error *error) {
    if (json_unpack(list, "[FFF]", &pose->x, &pose->y, &pose->yaw) == 0) return RELIEF_OK;
    return REFUSE(error, "it needs poses, each a list of x, y and yaw");
}

static relief_status read_end_cell(json_t *poses, double spacing, int cells[2], relief_error *error) {
    relief_placement end;
    TRY(read_pose(json_array_get(poses, json_array_size(poses) - 1), &end, error));
    const double position[2] = {end.x, end.y};
    for (int axis = 0; axis < 2; axis++) {
        double exact = position[axis] / spacing;
        if (!(fabs(exact) < MAX_END_CELLS && fabs(exact - round(exact)) < POSE_TOLERANCE))
            return REFUSE(error, "it ends at (%g, %g), which is not a multiple of grid_resolution", end.x, end.y);
        cells[axis] = (int)round(exact);
    }
    return RELIEF_OK;
}

/* Only the ends of a primitive are kept. So the poses between them must lie on the curve that the ends imply. */
static relief_status check_poses(json_t *poses, const relief_lattice *lattice, const relief_primitive *primitive,
                                 relief_error *error) {
    relief_placement previous = {0};
    double distance = 0;
    for (size_t i = 0; i < json_array_size(poses); i++) {
        relief_placement pose;
        TRY(read_pose(json_array_get(poses, i), &pose, error));
        distance += hypot(pose.x - previous.x, pose.y - previous.y);
        relief_placement implied = relief_primitive_at(lattice, primitive, distance);
        double tolerance = POSE_TOLERANCE * lattice->spacing + LENGTH_TOLERANCE * distance;
        if (!(hypot(pose.x - implied.x, pose.y - implied.y) < tolerance))
            return REFUSE(error, "its pose %zu is off the arc and the straight that join its ends", i);
        previous = pose;
    }
    return RELIEF_OK;
}

static relief_status read_primitive(json_t *item, relief_lattice *lattice, relief_error *error) {
    json_t *poses = json_object_get(item, "poses");
    relief_primitive primitive;
    TRY(read_heading(item, "start_angle_index", lattice->heading_count, &primitive.from, error));
    TRY(read_heading(item, "end_angle_index", lattice->heading_count, &primitive.to, error));
    TRY(read_end_cell(poses, lattice->spacing, primitive.cells, error));
    if (relief_primitive_measure(lattice, &primitive).length == 0) {
        /* Nav2's lattices for other drives hold these moves too. They are left out. */
        bool turns_on_the_spot = primitive.cells[0] == 0 && primitive.cells[1] == 0;
        bool moves_sideways = primitive.from == primitive.to;
        return turns_on_the_spot || moves_sideways ? RELIEF_OK : REFUSE(error, "it is not an arc and a straight");
    }
    TRY(check_poses(poses, lattice, &primitive, error));
    if (lattice->primitive_count == RELIEF_MAX_PRIMITIVES)
        return REFUSE(error, "there may be at most %d primitives", RELIEF_MAX_PRIMITIVES);
    lattice->primitives[lattice->primitive_count++] = primitive;
    return RELIEF_OK;
}

static relief_status read_lattice(json_t *root, relief_lattice *lattice, relief_error *error) {
    json_t *metadata = json_object_get(root, "lattice_metadata");
    json_t *primitives = json_object_get(root, "primitives");
    json_t *headings = json_object_get(metadata, "heading_angles");
    if (!json_is_array(headings) || !json_is_array(primitives))
        return REFUSE(error, "a Nav2 lattice needs the lists lattice_metadata.heading_angles and primitives");
    TRY(read_number(metadata, "turning_radius", &lattice->turning_radius, error));
    TRY(read_number(metadata, "grid_resolution", &lattice->spacing, error));
    if (json_array_size(headings) > RELIEF_MAX_HEADINGS)
        return REFUSE(error, "it has %zu headings, but may have at most %d", json_array_size(headings),
                      RELIEF_MAX_HEADINGS);
    lattice->heading_count = (int)json_array_size(headings);
    for (int i = 0; i < lattice->heading_count; i++)
        if (json_unpack(json_array_get(headings, (size_t)i), "F", &lattice->headings[i]) != 0)
            return REFUSE(error, "heading %d is not a number", i);
    for (size_t i = 0; i < json_array_size(primitives); i++)
        TRY_AT(read_primitive(json_array_get(primitives, i), lattice, error), error, "primitive %zu", i);
    return relief_lattice_check(lattice, error);
}

static relief_status parse_file(const char *path, buffer *text, relief_lattice *lattice, relief_error *error) {
    TRY_AT(relief_read_file(path, MAX_FILE_BYTES, text, error), error, "%s", path);
    const char *without_byte_order_mark = relief_text_rows(text->data).rest;
    json_error_t cause;
    json_t *root = json_loads(without_byte_order_mark, JSON_REJECT_DUPLICATES, &cause);
    if (!root) return REFUSE(error, "%s:%d: this is not valid JSON: %s", path, cause.line, cause.text);
    relief_status status = read_lattice(root, lattice, error);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    json_decref(root);
    return status;
}

relief_status relief_lattice_load(const char *file, relief_lattice *lattice, relief_error *error) {
    *lattice = (relief_lattice){0};
    buffer text = {0};
    relief_status status = parse_file(file, &text, lattice, error);
    relief_buffer_free(&text);
    return status;
}

/* ---- Writing ---- */

/* Nav2 checks for collisions only at the poses, so they are at most one grid spacing apart. */
static json_t *poses_to_json(const relief_lattice *lattice, const relief_primitive *primitive, double length) {
    const double rounding = 1e-6; /* keeps a length of exactly n spacings from getting n + 1 poses */
    int count = (int)min_double(ceil(length / lattice->spacing - rounding), MAX_POSES_WRITTEN);
    json_t *poses = json_array();
    for (int i = 1; i < count; i++) {
        relief_placement pose = relief_primitive_at(lattice, primitive, length * i / count);
        poses = with_item(poses, json_pack("[fff]", pose.x, pose.y, pose.yaw));
    }
    json_t *end = json_pack("[fff]", primitive->cells[0] * lattice->spacing, primitive->cells[1] * lattice->spacing,
                            lattice->headings[primitive->to]);
    return with_item(poses, end);
}

static json_t *primitive_to_json(const relief_lattice *lattice, const relief_primitive *primitive, size_t id) {
    relief_primitive_shape shape = relief_primitive_measure(lattice, primitive);
    double arc_length = shape.radius * fabs(shape.turn);
    json_t *item = json_object();
    item = with_member(item, "trajectory_id", json_integer((json_int_t)id));
    item = with_member(item, "start_angle_index", json_integer(primitive->from));
    item = with_member(item, "end_angle_index", json_integer(primitive->to));
    item = with_member(item, "left_turn", json_boolean(shape.turn >= 0));
    item = with_member(item, "trajectory_radius", json_real(shape.radius));
    item = with_member(item, "trajectory_length", json_real(shape.length));
    item = with_member(item, "arc_length", json_real(arc_length));
    item = with_member(item, "straight_length", json_real(max_double(shape.length - arc_length, 0)));
    return with_member(item, "poses", poses_to_json(lattice, primitive, shape.length));
}

/* Nav2 expects the primitives to be sorted by their first heading. */
static json_t *primitives_to_json(const relief_lattice *lattice) {
    json_t *list = json_array();
    for (int heading = 0; heading < lattice->heading_count; heading++)
        for (int i = 0; i < lattice->primitive_count; i++)
            if (lattice->primitives[i].from == heading)
                list = with_item(list, primitive_to_json(lattice, &lattice->primitives[i], json_array_size(list)));
    return list;
}

static json_t *metadata_to_json(const relief_lattice *lattice) {
    json_t *headings = json_array();
    for (int i = 0; i < lattice->heading_count; i++)
        headings = with_item(headings, json_real(lattice->headings[i]));
    json_t *metadata = json_object();
    metadata = with_member(metadata, "motion_model", json_string("ackermann"));
    metadata = with_member(metadata, "turning_radius", json_real(lattice->turning_radius));
    metadata = with_member(metadata, "grid_resolution", json_real(lattice->spacing));
    metadata = with_member(metadata, "num_of_headings", json_integer(lattice->heading_count));
    metadata = with_member(metadata, "heading_angles", headings);
    return with_member(metadata, "number_of_trajectories", json_integer(lattice->primitive_count));
}

static relief_status write_lattice(FILE *file, const void *lattice, relief_error *error) {
    json_t *root = with_member(json_object(), "version", json_real(1.0));
    root = with_member(root, "lattice_metadata", metadata_to_json(lattice));
    root = with_member(root, "primitives", primitives_to_json(lattice));
    if (!root) return OUT_OF_MEMORY(error);
    /* The caller reports a failed write, so only a lack of memory is reported here. */
    bool lacks_memory = json_dumpf(root, file, JSON_INDENT(1)) != 0 && !ferror(file);
    fputc('\n', file);
    json_decref(root);
    return lacks_memory ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

relief_status relief_lattice_save(const relief_lattice *lattice, const char *file, relief_error *error) {
    TRY(relief_lattice_check(lattice, error));
    return relief_write_file(file, write_lattice, lattice, error);
}
