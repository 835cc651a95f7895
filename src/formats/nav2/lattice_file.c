/* Nav2's file of lattice primitives. A primitive's poses leave out its start, and are in the lattice's axes. */
#include <relief/plan_io.h>

#include "base/json.h"
#include "base/portable.h"
#include "files/folder.h"
#include "formats/text/text.h"

enum { LARGEST_LATTICE = 1 << 25, MOST_POSES = 1000 };
#define POSE_TOLERANCE 0.1 /* spacings */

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

static relief_status read_pose(json_t *pose, relief_placement *at, relief_error *error) {
    if (json_unpack(pose, "[FFF]", &at->x, &at->y, &at->yaw) == 0) return RELIEF_OK;
    return REFUSE(error, "it needs poses, each a list of x, y and yaw");
}

/* Only a primitive's ends are kept, so the poses between must be what the ends imply. */
static relief_status check_poses(json_t *poses, const relief_lattice *lattice, const relief_primitive *p,
                                 relief_error *error) {
    relief_placement before = {0}, at;
    double distance = 0;
    for (size_t i = 0; i < json_array_size(poses); i++, before = at) {
        TRY(read_pose(json_array_get(poses, i), &at, error));
        distance += hypot(at.x - before.x, at.y - before.y);
        relief_placement implied = relief_primitive_at(lattice, p, distance);
        if (!(hypot(at.x - implied.x, at.y - implied.y) < POSE_TOLERANCE * lattice->spacing + 0.01 * distance))
            return REFUSE(error, "its pose %zu is off the arc and the straight that join its ends", i);
    }
    return RELIEF_OK;
}

static relief_status read_primitive(json_t *item, relief_lattice *lattice, relief_error *error) {
    json_t *poses = json_object_get(item, "poses");
    relief_primitive p;
    TRY(read_heading(item, "start_angle_index", lattice->heading_count, &p.from, error));
    TRY(read_heading(item, "end_angle_index", lattice->heading_count, &p.to, error));
    relief_placement at;
    TRY(read_pose(json_array_get(poses, json_array_size(poses) - 1), &at, error));
    for (int axis = 0; axis < 2; axis++) {
        double cells = (axis ? at.y : at.x) / lattice->spacing;
        if (!(fabs(cells) < 1e9 && fabs(cells - round(cells)) < POSE_TOLERANCE))
            return REFUSE(error, "it ends at (%g, %g), which is not a multiple of grid_resolution", at.x, at.y);
        p.cells[axis] = (int)round(cells);
    }
    if (relief_primitive_measure(lattice, &p).length == 0) {
        bool is_spin_or_slide = (p.cells[0] == 0 && p.cells[1] == 0) || p.from == p.to;
        return is_spin_or_slide ? RELIEF_OK : REFUSE(error, "it is not an arc and a straight");
    }
    TRY(check_poses(poses, lattice, &p, error));
    if (lattice->primitive_count == RELIEF_MAX_PRIMITIVES)
        return REFUSE(error, "there may be at most %d primitives", RELIEF_MAX_PRIMITIVES);
    lattice->primitives[lattice->primitive_count++] = p;
    return RELIEF_OK;
}

static relief_status read_lattice(json_t *root, relief_lattice *lattice, relief_error *error) {
    json_t *about = json_object_get(root, "lattice_metadata"), *primitives = json_object_get(root, "primitives");
    json_t *headings = json_object_get(about, "heading_angles");
    if (!json_is_array(headings) || !json_is_array(primitives))
        return REFUSE(error, "a Nav2 lattice needs the lists lattice_metadata.heading_angles and primitives");
    TRY(read_number(about, "turning_radius", &lattice->turning_radius, error));
    TRY(read_number(about, "grid_resolution", &lattice->spacing, error));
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

static relief_status read_text(const char *file, buffer *text, relief_lattice *lattice, relief_error *error) {
    TRY_AT(relief_read_file(file, LARGEST_LATTICE, text, error), error, "%s", file);
    json_error_t trouble;
    json_t *root = json_loads(relief_text_rows(text->data).rest, JSON_REJECT_DUPLICATES, &trouble);
    if (!root) return REFUSE(error, "%s:%d: this is not valid JSON: %s", file, trouble.line, trouble.text);
    relief_status status = read_lattice(root, lattice, error);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", file);
    json_decref(root);
    return status;
}

relief_status relief_lattice_load(const char *file, relief_lattice *lattice, relief_error *error) {
    *lattice = (relief_lattice){0};
    buffer text = {0};
    relief_status status = read_text(file, &text, lattice, error);
    relief_buffer_free(&text);
    return status;
}

/* Nav2 checks for collisions only at the poses, so they are a spacing apart at most. */
static json_t *describe_poses(const relief_lattice *lattice, const relief_primitive *p, double length) {
    json_t *poses = json_array();
    int count = (int)min_double(ceil(length / lattice->spacing - 1e-6), MOST_POSES);
    for (int i = 1; i < count; i++) {
        relief_placement at = relief_primitive_at(lattice, p, length * i / count);
        poses = with_item(poses, json_pack("[fff]", at.x, at.y, at.yaw));
    }
    return with_item(poses, json_pack("[fff]", p->cells[0] * lattice->spacing, p->cells[1] * lattice->spacing,
                                      lattice->headings[p->to]));
}

static json_t *describe_primitive(const relief_lattice *lattice, const relief_primitive *p, size_t id) {
    relief_primitive_shape shape = relief_primitive_measure(lattice, p);
    double length = shape.length, arc_length = shape.radius * fabs(shape.turn);
    return json_pack("{sI si si sb sf sf sf sf so}", "trajectory_id", (json_int_t)id, "start_angle_index", p->from,
                     "end_angle_index", p->to, "left_turn", shape.turn >= 0, "trajectory_radius", shape.radius,
                     "trajectory_length", length, "arc_length", arc_length, "straight_length",
                     max_double(length - arc_length, 0), "poses", describe_poses(lattice, p, length));
}

/* Nav2 takes the primitives to be in the order of their first headings. */
static relief_status write_lattice(FILE *file, const void *context, relief_error *error) {
    const relief_lattice *lattice = context;
    json_t *headings = json_array(), *primitives = json_array();
    for (int heading = 0; heading < lattice->heading_count; heading++) {
        headings = with_item(headings, json_real(lattice->headings[heading]));
        for (const relief_primitive *p = lattice->primitives; p < lattice->primitives + lattice->primitive_count; p++)
            if (p->from == heading)
                primitives = with_item(primitives, describe_primitive(lattice, p, json_array_size(primitives)));
    }
    json_t *root = json_pack("{sf s{ss sf sf si so si} so}", "version", 1.0, "lattice_metadata", "motion_model",
                             "ackermann", "turning_radius", lattice->turning_radius, "grid_resolution",
                             lattice->spacing, "num_of_headings", lattice->heading_count, "heading_angles", headings,
                             "number_of_trajectories", lattice->primitive_count, "primitives", primitives);
    if (!root) return OUT_OF_MEMORY(error);
    bool failed = json_dumpf(root, file, JSON_INDENT(1)) != 0 && !ferror(file);
    fputc('\n', file);
    json_decref(root);
    return failed ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

relief_status relief_lattice_save(const relief_lattice *lattice, const char *file, relief_error *error) {
    TRY(relief_lattice_check(lattice, error));
    return relief_write_file(file, write_lattice, lattice, error);
}
