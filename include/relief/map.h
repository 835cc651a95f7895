/* The mapper: depth images, lidar scans and poses in; terrain layers out.
 * One thread at a time may use a mapper, even to read a layer; relief/snapshot.h serves other threads.
 * Separate mappers share nothing, and any thread may make the calls that take no mapper. */
#ifndef RELIEF_MAP_H
#define RELIEF_MAP_H

#include <relief/attribute_types.h>
#include <relief/grid.h>

enum { RELIEF_MAX_SENSORS = 32, RELIEF_MAX_BODY_BOXES = 16, RELIEF_MAX_POINTS = 1 << 24 };

typedef struct relief_map relief_map;

/* ---- Creating a mapper ---- */

typedef struct relief_box {
    float min[3], max[3]; /* metres, in the base frame */
} relief_box;

typedef struct relief_robot {
    float height;                           /* metres; whatever hangs lower than this is lethal. Default 1.5 */
    float max_step;                         /* metres; a step this high is lethal. Default 0.2 */
    float max_slope_deg;                    /* a slope this steep is lethal. Default 25 */
    float max_roughness;                    /* metres of scatter about the local plane that are lethal. Default 0.1 */
    float footprint[2];                     /* metres: length and width, centred on the base. Default 0, 0: not given */
    float base_height;                      /* metres from the ground up to the base's origin. Default NaN: not given */
    int body_count;                         /* default 0 */
    relief_box body[RELIEF_MAX_BODY_BOXES]; /* returns inside these are the robot itself */
    float max_grass;     /* metres of soft growth that it may push through. Default 0: growth is an obstacle */
    float max_stair_deg; /* it climbs regular flights up to this steep, with risers under max_step. Default 0: none */
} relief_robot;

typedef enum relief_corrections {
    RELIEF_CORRECTIONS_ALL, /* the odometry's height and tilt, and the sensors' mounts and clocks, are corrected */
    RELIEF_CORRECTIONS_NONE /* poses, mounts and stamps are used exactly as given, also on a revisit */
} relief_corrections;

typedef struct relief_map_config {
    relief_robot robot;
    struct {
        double resolution; /* metres a cell. Default 0.1 */
        double size;       /* metres along the window's side, rounded up to whole tiles of 8 cells. Default 20 */
        float max_jump;    /* metres; a pose that jumps further drops the window. Default 1 */
        relief_corrections corrections; /* default RELIEF_CORRECTIONS_ALL */
    } map;
    struct {
        float inscribed; /* metres; cells this near a lethal one are RELIEF_COST_INSCRIBED. Default 0.4 */
        float radius;    /* metres at which the added cost has faded to nothing. Default 1 */
    } inflation;
    struct {
        relief_backend backend; /* default RELIEF_BACKEND_CPU */
        relief_simd simd;       /* default RELIEF_SIMD_AUTO */
        int threads;            /* that work on a frame, the caller's included. Default 1 */
        void *cuda_stream;      /* a cudaStream_t to run on. Default NULL: the mapper makes its own */
    } compute;
    relief_attribute_config attributes; /* layers of your own: see relief/attributes.h. Default none */
} relief_map_config;

RELIEF_API relief_map_config relief_map_default_config(void);
RELIEF_API const relief_setting *relief_map_settings(void);
RELIEF_API relief_status relief_map_check_config(const relief_map_config *config, relief_error *error);

RELIEF_API relief_status relief_map_create(const relief_map_config *config, relief_map **map, relief_error *error);
RELIEF_API void relief_map_destroy(relief_map *map);

typedef struct relief_map_info {
    size_t memory_bytes;       /* on the host; it grows only when a sensor is added or points are reserved */
    size_t device_bytes;       /* on the GPU, beyond the CUDA context */
    const char *hardware;      /* the vector instruction set, or the GPU's name */
    int cells;                 /* along the window's side */
    double resolution;         /* metres a cell */
    const relief_robot *robot; /* that the costs are for; lent as long as the mapper lasts */
} relief_map_info;

RELIEF_API relief_map_info relief_map_describe(const relief_map *map);

/* ---- Sensors ---- */

typedef enum relief_sensor_type {
    RELIEF_SENSOR_DEPTH,
    RELIEF_SENSOR_LIDAR,
    RELIEF_SENSOR_IMAGE /* a camera without depth, for relief_map_add_picture. Its max_range is 15 m by default */
} relief_sensor_type;

typedef enum relief_reducer {
    RELIEF_REDUCER_MEAN,    /* the mean of the pixels in each map voxel */
    RELIEF_REDUCER_CENTROID /* the point nearest the centre of each voxel of the view frustum; slower */
} relief_reducer;

typedef struct relief_sensor_config {
    relief_sensor_type type;
    double mount[7];       /* x, y, z, qx, qy, qz, qw in the base frame; a camera's z looks forward. Default identity */
    float mount_sigma_deg; /* how far off the mount's pitch and roll may be; 0 trusts them. Default 2 */
    float min_range;       /* metres; for a camera, along z. Default 0.3 for both kinds */
    float max_range;       /* metres; further returns only clear what they pass. Default 5.5 (camera), 100 (lidar) */
    struct {
        float constant;    /* metres of range noise. Default 0.001 (camera), 0.02 (lidar) */
        float quadratic;   /* metres of range noise per square metre of range. Default 0.002 (camera), 0 (lidar) */
        float angular_deg; /* noise in the direction of a ray. Default 0.02 */
    } noise;

    /* Cameras only. */
    int width, height; /* pixels; no default */
    struct {
        float fx, fy, cx, cy; /* pixels; no default */
    } intrinsics;
    float distortion[5];    /* Brown-Conrady k1, k2, p1, p2, k3. Default 0 */
    float depth_scale;      /* metres per unit of a 16-bit image. Default 0.001 */
    relief_reducer reducer; /* default RELIEF_REDUCER_MEAN */
} relief_sensor_config;

RELIEF_API relief_sensor_config relief_sensor_default_config(relief_sensor_type type);
RELIEF_API const relief_setting *relief_sensor_settings(void);
RELIEF_API relief_status relief_sensor_check_config(const relief_sensor_config *config, relief_error *error);

/* Takes the sensor's memory. Sensors are numbered from 0, in the order added. A lidar gets room for 131,072 points. */
RELIEF_API relief_status relief_map_add_sensor(relief_map *map, const relief_sensor_config *config, int *sensor,
                                               relief_error *error);

/* Makes room for scans of up to `points` points. */
RELIEF_API relief_status relief_map_reserve_points(relief_map *map, size_t points, relief_error *error);

typedef struct relief_mount_estimate {
    double mount[7];        /* corrected, in the form of relief_sensor_config.mount */
    double rotation_deg[3]; /* the correction, about the base's x (roll), y (pitch) and z */
    double time_offset;     /* seconds that are added to the sensor's stamps; negative if they are late */
} relief_mount_estimate;

RELIEF_API relief_status relief_map_mount(relief_map *map, int sensor, relief_mount_estimate *estimate,
                                          relief_error *error);

typedef struct relief_body_estimate {
    bool is_found;  /* the sensor sees parts of the robot that robot.body does not cover, and masks them */
    relief_box box; /* around those parts. Added to robot.body, it masks them from the first frame on */
} relief_body_estimate;

RELIEF_API relief_status relief_map_body(relief_map *map, int sensor, relief_body_estimate *estimate,
                                         relief_error *error);

/* ---- Frames: these calls allocate nothing ---- */

enum { RELIEF_MAX_TRAJECTORY_POSES = 32 };

/* The base's poses around a frame's time, about 10 ms apart. They should cover the times of a scan's points, and 60 ms
 * more on each side. Beyond its ends the motion is taken to go on unchanged. See relief_frame in relief/rig.h. */
typedef struct relief_trajectory {
    int count;                                      /* 0 for none */
    relief_pose poses[RELIEF_MAX_TRAJECTORY_POSES]; /* times rise, and include the frame's or lie on both sides of it */
} relief_trajectory;

typedef enum relief_depth_format {
    RELIEF_DEPTH_U16, /* in units of depth_scale; 0 and 65535 are no reading */
    RELIEF_DEPTH_F32  /* in metres; 0, NaN and infinity are no reading */
} relief_depth_format;

typedef struct relief_depth_image {
    const void *pixels; /* aligned for their type, as is every row */
    int width, height;
    size_t row_bytes; /* 0 for packed rows */
    relief_depth_format format;
    bool on_device; /* `pixels` is CUDA device memory, and stays unchanged until the stream has passed the frame */
} relief_depth_image;

typedef enum relief_time_format {
    RELIEF_TIME_NONE,
    RELIEF_TIME_F32,
    RELIEF_TIME_U32,
    RELIEF_TIME_F64
} relief_time_format;

/* Points in the lidar's frame, with float coordinates in metres at any alignment. */
typedef struct relief_cloud {
    const void *points;
    size_t count;
    size_t point_bytes;    /* from one point to the next */
    size_t xyz_offsets[3]; /* bytes into a point; all 0 means 0, 4, 8 */
    bool on_device;        /* as for an image */

    /* For deskewing. A point was measured `scale * value + shift` seconds after the frame's pose. */
    struct {
        relief_time_format format;
        size_t offset;
        double scale, shift;
        relief_pose other_pose; /* at the sweep's other end; a frame's trajectory takes its place */
    } time;

    relief_field fields[RELIEF_MAX_ATTRIBUTES]; /* in the order of the mapper's attributes. Default none */
} relief_cloud;

/* `pose` is the base's when the frame was taken. On return the caller's host memory is free for reuse. */
RELIEF_API relief_status relief_map_add_depth(relief_map *map, int camera, const relief_depth_image *image,
                                              const relief_pose *pose, relief_error *error);
RELIEF_API relief_status relief_map_add_cloud(relief_map *map, int lidar, const relief_cloud *cloud,
                                              const relief_pose *pose, relief_error *error);

typedef enum relief_drop {
    RELIEF_DROP_INVALID,
    RELIEF_DROP_TOO_NEAR,
    RELIEF_DROP_TOO_FAR,
    RELIEF_DROP_BODY,
    RELIEF_DROP_OUTSIDE,
    RELIEF_DROP_SPECKLE,
    RELIEF_DROP_LONE,
    RELIEF_DROP_UNDERGROUND,
    RELIEF_DROP_TOO_HIGH,
    RELIEF_DROP_COUNT
} relief_drop;

/* A name that suits a JSON key, and a phrase that completes "the returns ...". */
typedef struct relief_label {
    const char *name, *meaning;
} relief_label;

RELIEF_API relief_label relief_drop_label(relief_drop cause);

enum { RELIEF_STAGE_COUNT = 6 };

typedef struct relief_frame_report {
    uint32_t returns, used;              /* pixels or points */
    uint32_t dropped[RELIEF_DROP_COUNT]; /* these and `used` add up to `returns` */
    bool aligned;                        /* enough known ground was in view to check the odometry */
    bool window_dropped;                 /* the pose jumped too far, so the window was emptied first */
    double height_error;                 /* metres that the odometry has gained since the first frame */
    double tilt_error[2];                /* the slope along x and y that the odometry's attitude added to this frame */
    struct {
        const char *name;
        float milliseconds;
    } stages[RELIEF_STAGE_COUNT]; /* place, reduce, align, fuse, clear, derive */
    float size_to_hold; /* metres: a map.size that would hold nine in ten of the returns in range, or 0 if none is */
} relief_frame_report;

/* What became of the newest frame. */
RELIEF_API relief_status relief_map_report(relief_map *map, relief_frame_report *report, relief_error *error);

/* ---- Layers ---- */

typedef enum relief_layer {
    RELIEF_LAYER_ELEVATION,
    RELIEF_LAYER_VARIANCE,
    RELIEF_LAYER_NORMAL_X,
    RELIEF_LAYER_NORMAL_Y,
    RELIEF_LAYER_NORMAL_Z,
    RELIEF_LAYER_SLOPE,
    RELIEF_LAYER_STEP,
    RELIEF_LAYER_ROUGHNESS,
    RELIEF_LAYER_CLEARANCE,
    RELIEF_LAYER_UPPER_BOUND,
    RELIEF_LAYER_FILLED,
    RELIEF_LAYER_REASON,
    RELIEF_LAYER_COST,
    RELIEF_LAYER_INFLATED_COST,
    RELIEF_LAYER_GROWTH_HEIGHT,
    RELIEF_LAYER_GROWTH_DENSITY,
    RELIEF_LAYER_COUNT
} relief_layer;

typedef struct relief_layer_info {
    const char *name, *unit, *meaning;
    size_t value_bytes; /* 4: float, NaN where unknown. 1: uint8_t, 255 where unknown */
} relief_layer_info;

RELIEF_API relief_layer_info relief_layer_describe(relief_layer layer);

/* The values of RELIEF_LAYER_FILLED: where a cell's elevation comes from. */
enum {
    RELIEF_HEIGHT_MEASURED,
    RELIEF_HEIGHT_FILLED, /* from the cells around */
    RELIEF_HEIGHT_ASSUMED /* from the robot having stood there, until the first measurement */
};

/* What adds most to a cell's cost. */
typedef enum relief_reason {
    RELIEF_REASON_OPEN,
    RELIEF_REASON_SLOPE,
    RELIEF_REASON_STEP,
    RELIEF_REASON_ROUGHNESS,
    RELIEF_REASON_OBSTACLE,
    RELIEF_REASON_OVERHANG,
    RELIEF_REASON_DROP,
    RELIEF_REASON_CLASS,
    RELIEF_REASON_GROWTH,
    RELIEF_REASON_STAIRS,
    RELIEF_REASON_COUNT,
    RELIEF_REASON_UNKNOWN = 255
} relief_reason;

RELIEF_API relief_label relief_reason_label(relief_reason reason);

/* Lends a layer of the window until the next frame. Heights are in the frame of the newest pose. */
RELIEF_API relief_grid relief_map_layer(relief_map *map, relief_layer layer);

/* The same in the back end's own memory. With CUDA nothing is copied or awaited: read it on the mapper's stream. */
RELIEF_API relief_grid relief_map_device_layer(relief_map *map, relief_layer layer);

/* ---- Queries, in the odometry frame ---- */

typedef struct relief_surface {
    double height;   /* metres */
    float normal[3]; /* unit length */
} relief_surface;

/* False where the ground is unknown. */
RELIEF_API bool relief_map_surface_at(relief_map *map, double x, double y, relief_surface *surface);

typedef struct relief_voxel {
    double x, y, z; /* the cell's centre, and the height of what was seen in the voxel */
    bool ground;
} relief_voxel;

/* Calls `visit` for every occupied voxel of the window. */
RELIEF_API relief_status relief_map_voxels(relief_map *map, void (*visit)(const relief_voxel *voxel, void *context),
                                           void *context, relief_error *error);

#endif
