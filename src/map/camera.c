#include "map/camera.h"

#include <stdlib.h>

#include "map/buffers.h"
#include "map/kernels/reduce/range_image.h"
#include "map/memory.h"

/* Newton's method. The step for its derivatives and its tolerance are distances in the plane at z = 1. */
enum { UNDISTORT_ITERATIONS = 20 };
#define UNDISTORT_STEP 1e-3f
#define UNDISTORT_TOLERANCE 1e-5f

/* Finds the ray that the lens bends to `seen`. False where the lens model folds over and gives no ray. */
static bool undistort(const float distortion[5], const float seen[2], float ray[2]) {
    ray[0] = seen[0];
    ray[1] = seen[1];
    for (int iteration = 0; iteration < UNDISTORT_ITERATIONS; iteration++) {
        float at[2];
        float along_x[2];
        float along_y[2];
        float miss[2];
        distort(distortion, ray[0], ray[1], &at[0], &at[1]);
        distort(distortion, ray[0] + UNDISTORT_STEP, ray[1], &along_x[0], &along_x[1]);
        distort(distortion, ray[0], ray[1] + UNDISTORT_STEP, &along_y[0], &along_y[1]);
        for (int k = 0; k < 2; k++) {
            miss[k] = seen[k] - at[k];
            along_x[k] -= at[k];
            along_y[k] -= at[k];
        }
        float determinant = along_x[0] * along_y[1] - along_y[0] * along_x[1];
        if (!(determinant > 0 && along_x[0] > 0)) return false;
        if (fabsf(miss[0]) + fabsf(miss[1]) < UNDISTORT_TOLERANCE) return true;
        ray[0] += UNDISTORT_STEP * (along_y[1] * miss[0] - along_y[0] * miss[1]) / determinant;
        ray[1] += UNDISTORT_STEP * (along_x[0] * miss[1] - along_x[1] * miss[0]) / determinant;
    }
    return false;
}

/* Finds the ray of a place in the image, and widens the camera's bounds to hold it. It is NaN if there is none. */
static void trace_ray(map_sensor *camera, float u, float v, float ray[2]) {
    sensor_model *model = &camera->model;
    float seen[2] = {(u - model->cx) / model->fx, (v - model->cy) / model->fy};
    if (!undistort(model->distortion, seen, ray)) ray[0] = ray[1] = NAN;
    model->widest_ray = max_float(ray[0] * ray[0] + ray[1] * ray[1], model->widest_ray);
    for (int k = 0; k < 2; k++) {
        camera->ray_low[k] = min_float(ray[k], camera->ray_low[k]);
        camera->ray_high[k] = max_float(ray[k], camera->ray_high[k]);
    }
}

static size_t ray_table_size(const sensor_model *model) {
    return (size_t)(model->image_rows - 1) * model->ray_pitch + model->image_columns;
}

/* The pixels of a block without a ray are dropped. */
static void trace_rays(map_sensor *camera, float *rays_x, float *rays_y, float *row_rays_y) {
    sensor_model *model = &camera->model;
    for (int row = 0; row < model->image_rows; row++) {
        for (int column = 0; column < model->image_columns; column++) {
            float u = ((float)column + 0.5f) * (float)model->block_width - 0.5f;
            float v = ((float)row + 0.5f) * (float)model->block_height - 0.5f;
            float ray[2];
            trace_ray(camera, u, v, ray);
            rays_x[row * model->ray_pitch + column] = ray[0];
            rays_y[row * model->ray_pitch + column] = model->ray_pitch ? ray[1] : 0;
            row_rays_y[row] = model->ray_pitch ? 0 : ray[1];
        }
    }
}

static relief_status upload_rays(relief_map *map, map_sensor *camera, relief_error *error) {
    sensor_model *model = &camera->model;
    for (int k = 0; k < LENGTH(model->distortion); k++)
        if (model->distortion[k] != 0) model->ray_pitch = model->image_columns;
    size_t size = ray_table_size(model);
    size_t bytes = (2 * size + model->image_rows) * sizeof(float);
    if (!relief_map_reserve(map, &model->ray_x, bytes, WORKING_MEMORY)) return OUT_OF_MEMORY(error);
    model->ray_y = model->ray_x + size;
    model->row_ray_y = model->ray_y + size;

    float *rays = malloc(bytes);
    if (!rays) return OUT_OF_MEMORY(error);
    trace_rays(camera, rays, rays + size, rays + 2 * size);
    relief_status status = relief_map_copy(map, model->ray_x, rays, bytes, error);
    free(rays);
    return status;
}

/* Cuts the image into blocks of pixels, and the blocks into bands of rows. */
static void divide_image(sensor_model *model, float resolution) {
    bool is_coarse =
        BLOCK_WIDTH * model->max_range > MAX_BLOCK_SPAN * model->fx * resolution || model->width < BLOCK_WIDTH;
    model->block_width = is_coarse ? 1 : BLOCK_WIDTH;
    model->block_height = is_coarse ? 1 : BLOCK_HEIGHT;
    model->image_columns = model->width / model->block_width;
    model->image_rows = model->height / model->block_height;

    /* The centroid reducer needs all of a voxel's pixels in one hash table, so it has one band. */
    model->bands = model->keeps_centroids ? 1 : BANDS;
    model->band_rows = divide_up(model->image_rows, model->bands);
    model->band_blocks = model->band_rows * model->image_columns;

    /* A table has free slots even if every block falls into a voxel of its own. */
    int groups = (model->band_blocks + model->band_blocks / 8) / SLOT_GROUP + 2;
    /* The steps reach every slot unless they divide the table's size. */
    if (groups % SLOT_STEP == 0) groups++;
    model->slot_count = groups * SLOT_GROUP;
}

static bool reserve_memory(relief_map *map, const sensor_model *model) {
    size_t blocks = (size_t)model->bands * model->band_blocks;
    size_t slots = (size_t)model->bands * model->slot_count;
    size_t pixels = (size_t)model->width * model->height;
    /* Each block gives at most one sample, which is stored unlinked and then linked. Sample 0 ends the lists. */
    return relief_map_grow_buffer(map, SAMPLES, 2 * blocks + 1) && relief_map_grow_buffer(map, SLOTS, slots) &&
           relief_map_grow_buffer(map, SLOT_KEYS, slots) &&
           relief_map_grow_buffer(map, RANGE_IMAGE, (size_t)model->image_columns * model->image_rows) &&
           map->backend->calls->reserve_input(map->backend, pixels * sizeof(float));
}

static void copy_lens(map_sensor *camera) {
    const relief_sensor_config *config = &camera->config;
    sensor_model *model = &camera->model;
    model->width = config->width;
    model->height = config->height;
    model->fx = config->intrinsics.fx;
    model->fy = config->intrinsics.fy;
    model->cx = config->intrinsics.cx;
    model->cy = config->intrinsics.cy;
    memcpy(model->distortion, config->distortion, sizeof model->distortion);
}

void relief_camera_prepare_for_pictures(map_sensor *camera) {
    enum { STEPS = 64 }; /* Along each side. Rays from the inside count too, since the lens may fold before the edge. */
    copy_lens(camera);
    for (int row = 0; row <= STEPS; row++)
        for (int column = 0; column <= STEPS; column++)
            trace_ray(camera, (float)(camera->model.width * column) / STEPS - 0.5f,
                      (float)(camera->model.height * row) / STEPS - 0.5f, (float[2]){0});
}

relief_status relief_camera_prepare(relief_map *map, map_sensor *camera, relief_error *error) {
    sensor_model *model = &camera->model;
    model->keeps_centroids = camera->config.reducer == RELIEF_REDUCER_CENTROID;
    copy_lens(camera);
    divide_image(model, map->data.model.resolution);
    if (!reserve_memory(map, model)) return OUT_OF_MEMORY(error);
    return upload_rays(map, camera, error);
}
