/* relief demo: maps a simulated drive. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "mapping.h"
#include "sim/drive.h"

/* The sensors are small, so that the demo ends within seconds. */
enum { LIDAR_POINTS = 20000, CAMERA_WIDTH = 448, CAMERA_HEIGHT = 252 };
#define CAMERA_RATE 5                   /* images a second */
#define CAMERA_PITCH_ERROR (1 * DEGREE) /* in its mount, for the mapper to find and correct */

typedef struct simulation {
    sim_drive drive;
    relief_frame frame;
    void *memory; /* for the pixels or points of `frame` */
} simulation;

static relief_status next_simulated_frame(void *context, const relief_frame **frame, relief_error *error) {
    (void)error;
    simulation *demo = context;
    *frame = sim_next_frame(&demo->drive, demo->memory, &demo->frame) ? &demo->frame : NULL;
    return RELIEF_OK;
}

static relief_status run(const arguments *args, relief_error *error) {
    simulation demo = {.drive = sim_demo_drive()};
    sim_drive *drive = &demo.drive;
    sim_sensor *lidar = &drive->sensors[sim_add_lidar(drive, LIDAR_POINTS)];
    sim_sensor *camera = &drive->sensors[sim_add_camera(drive, CAMERA_WIDTH, CAMERA_HEIGHT, 0)];
    camera->rate = CAMERA_RATE;
    camera->pitch_error = CAMERA_PITCH_ERROR;
    for (size_t i = 0; i < args->setting_count; i++)
        if (strncasecmp(args->settings[i], "sensors.", strlen("sensors.")) == 0)
            return REFUSE(error, "%.200s: the demo's sensors are fixed", args->settings[i]);
    relief_recording_options options;
    TRY(recording_options(args, &options, error));
    relief_robot_description robot = {0};
    TRY(relief_read_map_config_and_robot(&options, &drive->rig.config, &robot, error));
    if (options.stops_early) drive->seconds = fmin(drive->seconds, options.until);

    demo.memory = malloc(sim_frame_bytes(drive));
    if (!demo.memory) return OUT_OF_MEMORY(error);
    frame_source source = {next_simulated_frame, &demo, (size_t)(drive->seconds * (lidar->rate + camera->rate))};
    relief_mapping *mapping;
    relief_status status = relief_mapping_create(&drive->rig, &mapping, error);
    if (status == RELIEF_OK) status = add_frames(args, mapping, source, NULL, error);
    if (status == RELIEF_OK) relief_mapping_set_title(mapping, "A simulated drive");
    if (status == RELIEF_OK) relief_mapping_set_robot(mapping, &robot);
    if (status == RELIEF_OK) status = write_mapping(args, mapping, args->output ? args->output : "relief-demo", error);
    relief_mapping_destroy(mapping);
    free(demo.memory);
    return status;
}

const subcommand demo_command = {
    .name = "demo",
    .summary = "Map a simulated drive, with no data needed",
    .usage = "[-o DIR] [flags]",
    .example = "relief demo -o relief-demo --set robot.max_step=0.15",
    .flags = (const flag[]){{"output", "DIR", "the folder to write; the default is relief-demo; -o for short", NULL},
                            UNTIL_FLAG,
                            CONFIG_FLAG,
                            SET_FLAG,
                            THREADS_FLAG,
                            BACKEND_FLAG,
                            JSON_FLAG,
                            {0}},
    .run = run,
};
