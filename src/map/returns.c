/* Sets up the trace of a frame, and puts together what the kernels noted of each return. */
#include "map/returns.h"

#include "map/kernels/align/place.h"
#include "map/kernels/trace.h"
#include "map/memory.h"

relief_label relief_fate_label(int fate) {
    if (fate == RELIEF_FATE_GROUND) return (relief_label){"ground", "were taken for the ground"};
    if (fate == RELIEF_FATE_ABOVE_GROUND)
        return (relief_label){"above_ground", "were taken for something that stands or hangs above the ground"};
    return relief_drop_label((relief_drop)fate);
}

static size_t sample_list_bytes(const map_model *model) { return sizeof(uint32_t) * model->side * model->side; }

static bool reserve_trace(relief_map *map, size_t capacity) {
    map_data *d = &map->data;
    frame_trace *trace = &d->frame.trace;
    const memory_block *samples = relief_map_block_of(map, d->scratch.samples);
    size_t sample_count = samples ? samples->bytes / sizeof(sample) : 1;
    return relief_map_reserve(map, &trace->returns, capacity * sizeof *trace->returns, VISIBLE_MEMORY) &&
           relief_map_reserve(map, &trace->samples, sample_count * sizeof *trace->samples, VISIBLE_MEMORY) &&
           relief_map_reserve(map, &trace->sample_lists, sample_list_bytes(&d->model), VISIBLE_MEMORY);
}

relief_status relief_map_trace_next_frame(relief_map *map, size_t capacity, relief_error *error) {
    if (capacity < 1 || capacity > RELIEF_MAX_POINTS)
        return REFUSE(error, "a trace holds from 1 to %d returns, not %zu", RELIEF_MAX_POINTS, capacity);
    map->data.frame.trace.stride = 0; /* The newest frame's trace is lost if its memory grows. */
    if (!reserve_trace(map, capacity)) return OUT_OF_MEMORY(error);
    map->returns_to_trace = (int)capacity;
    return RELIEF_OK;
}

static int returns_in(const sensor_model *sensor, const frame_input *input) {
    return sensor->is_camera ? sensor->image_rows * sensor->image_columns : input->count;
}

static bool is_odd_prime(int number) {
    for (int divisor = 3; divisor * divisor <= number; divisor += 2)
        if (number % divisor == 0) return false;
    return number % 2 == 1;
}

/* With an odd prime for a stride, the traced returns come from all of a lidar's beams. */
static int stride_for(int returns, int capacity) {
    int stride = max_int(divide_up(returns, capacity), 1);
    while (stride > 1 && !is_odd_prime(stride))
        stride++;
    return stride;
}

relief_status relief_map_begin_trace(relief_map *map, const sensor_model *sensor, const frame_input *input,
                                     relief_error *error) {
    frame_trace *trace = &map->data.frame.trace;
    int capacity = map->returns_to_trace;
    trace->stride = 0;
    map->returns_to_trace = 0;
    if (capacity == 0) return RELIEF_OK;
    /* This allocates only if the frame itself has made room for more samples. */
    if (!reserve_trace(map, (size_t)capacity)) return OUT_OF_MEMORY(error);
    TRY(map->backend->calls->finish(map->backend, error));
    memset(trace->sample_lists, 0, sample_list_bytes(&map->data.model));
    trace->stride = stride_for(returns_in(sensor, input), capacity);
    return RELIEF_OK;
}

/* A camera's return shares the fate of the sample in its cell that is nearest in height. */
static int fate_of(const frame_trace *trace, const traced_return *traced, float raw_height) {
    if (traced->status != KEPT) return traced->status;
    uint32_t first = trace->sample_lists[traced->cell];
    if (first == 0) return RELIEF_FATE_GROUND;
    if (traced->sample) return trace->samples[traced->sample].fate;
    const traced_sample *nearest = trace->samples + first;
    for (uint32_t at = nearest->next; at != 0; at = trace->samples[at].next)
        if (fabsf(trace->samples[at].z - raw_height) < fabsf(nearest->z - raw_height)) nearest = trace->samples + at;
    return nearest->fate;
}

/* The host must be able to read the placement of `d`. */
static relief_return place_return(const map_data *d, const datum *heights, const traced_return *traced) {
    const sensor_placement *placement = d->scratch.placement;
    float lever[3] = {0, 0, 0};
    for (int axis = 0; axis < 3; axis++)
        for (int k = 0; k < 3; k++)
            lever[axis] += placement->axes[k][axis] * traced->point[k];
    float resolution = d->model.resolution;
    float x = placement->origin[0] + lever[0] / resolution;
    float y = placement->origin[1] + lever[1] / resolution;
    float raw_height = placement->origin[2] + lever[2];
    float lean = heights->lean[0] * (x - heights->pivot[0]) + heights->lean[1] * (y - heights->pivot[1]);
    double height = heights->offset + (raw_height - correction_at(d, x, y) - lean * resolution);
    return (relief_return){.offset = {(x - (float)d->frame.base.x) * resolution,
                                      (y - (float)d->frame.base.y) * resolution, (float)(height - d->frame.base.z)},
                           .fate = fate_of(&d->frame.trace, traced, raw_height)};
}

relief_status relief_map_returns(relief_map *map, relief_return *returns, size_t *count, relief_error *error) {
    *count = 0;
    map_data d = map->data;
    if (!is_traced(&d)) return REFUSE(error, "the newest frame was not traced: call relief_map_trace_next_frame first");
    sensor_placement placement;
    datum heights;
    TRY(relief_map_copy(map, &placement, d.scratch.placement, sizeof placement, error));
    TRY(relief_map_copy(map, &heights, &d.state.global->datum, sizeof heights, error));
    d.scratch.placement = &placement;

    int traced_count = divide_up(returns_in(&d.frame.sensor, &d.frame.input), d.frame.trace.stride);
    for (int i = 0; i < traced_count; i++) {
        const traced_return *traced = d.frame.trace.returns + i;
        if (traced->status == RELIEF_DROP_INVALID) continue;
        relief_return placed = place_return(&d, &heights, traced);
        if (isfinite(placed.offset[0] + placed.offset[1] + placed.offset[2])) returns[(*count)++] = placed;
    }
    return RELIEF_OK;
}
