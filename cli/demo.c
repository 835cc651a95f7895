/* relief demo */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "sim/drive.h"

typedef struct simulation {
    sim_drive drive;
    relief_frame frame;
    void *memory;
} simulation;

static relief_status next_simulated(void *source, const relief_frame **frame, relief_error *error) {
    (void)error;
    simulation *s = source;
    *frame = sim_next_frame(&s->drive, s->memory, &s->frame) ? &s->frame : NULL;
    return RELIEF_OK;
}

static relief_status run(const arguments *given, relief_error *error) {
    simulation s = {.drive = sim_demo_drive()};
    sim_drive *drive = &s.drive;
    sim_sensor *lidar = &drive->sensors[sim_add_lidar(drive, 20000)],
               *camera = &drive->sensors[sim_add_camera(drive, 448, 252, 0)];
    camera->rate = 5, camera->pitch_error = 1 * DEGREE;
    for (size_t i = 0; i < given->setting_count; i++)
        if (strncasecmp(given->settings[i], "sensors.", strlen("sensors.")) == 0)
            return REFUSE(error, "%.200s: the demo's sensors are fixed", given->settings[i]);
    relief_recording_options options;
    TRY(recording_options(given, &options, error));
    TRY(relief_read_map_config(&options, &drive->rig.config, error));
    if (options.stops_early) drive->seconds = fmin(drive->seconds, options.until);
    if (!(s.memory = malloc(sim_frame_bytes(drive)))) return OUT_OF_MEMORY(error);
    size_t frames = (size_t)(drive->seconds * (lidar->rate + camera->rate));
    relief_mapping *mapping;
    relief_status status = relief_mapping_create(&drive->rig, &mapping, error);
    if (status == RELIEF_OK) status = add_frames(given, mapping, next_simulated, &s, frames, NULL, error);
    if (status == RELIEF_OK) relief_mapping_set_title(mapping, "A simulated drive");
    if (status == RELIEF_OK)
        status = write_mapping(given, mapping, given->output ? given->output : "relief-demo", error);
    relief_mapping_destroy(mapping);
    free(s.memory);
    return status;
}

const command demo_command = {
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
