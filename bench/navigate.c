/* Times the navigator's calls while it drives the simulated course, in CPU time of the calling thread.
 * Plans are made in line, and so count towards the frame that asked for them. Usage: bench_navigate */
#include "bench.h"

#include <relief/navigate.h>

#include "base/clock.h"
#include "sim/course.h"
#include "sim/rover.h"

enum { MAX_CYCLES = 1200, SEED = 12 };

typedef struct timings {
    double frame_ms[MAX_CYCLES], command_ms[MAX_CYCLES];
    size_t frames, commands;
} timings;

static void drive(sim_course *course, const relief_navigator_config *config, timings *times) {
    sim_drive *sim = &course->drive;
    relief_map *map;
    relief_survey *survey;
    relief_navigator *navigator;
    check(relief_map_create_for_rig(&sim->rig, &map, &error));
    check(relief_survey_create(map, &survey, &error));
    check(relief_navigator_create(config, map, survey, &navigator, &error));
    check(relief_navigator_set_goals(navigator, &course->goal, 1, &error));
    void *memory = allocate(1, sim_frame_bytes(sim));
    sim_rover rover = sim_place_rover(&sim->world, &config->control, (relief_placement){0});
    relief_pose pose;
    sim->steered = &pose;
    relief_navigation now = {0};
    for (int cycle = 0; cycle < MAX_CYCLES && now.state != RELIEF_NAVIGATOR_ARRIVED; cycle++) {
        pose = sim_rover_pose(&rover);
        relief_pose odometry = sim_odometry(sim, pose.time);
        check(relief_navigator_add_odometry(navigator, &odometry, &error));
        /* The course's two sensors take turns. */
        relief_frame frame;
        sim_render_frame(sim, cycle % 2, pose.time, memory, &frame);
        check(relief_map_add_frame(map, &frame, &error));
        check(relief_survey_drain(survey, &error));

        double start = cpu_seconds();
        check(relief_navigator_add_frame(navigator, &frame, &error));
        double between = cpu_seconds();
        check(relief_navigate(navigator, pose.time, &now, &error));
        times->command_ms[times->commands++] = 1e3 * (cpu_seconds() - between);
        times->frame_ms[times->frames++] = 1e3 * (between - start);
        relief_command command = {.speed = now.speed, .steering = now.steering};
        sim_move_rover(&rover, &sim->world, &config->control, &command, config->control.sampling.period);
        sim_advance_course(course, rover.state.at.x, config->control.sampling.period);
    }
    sim->steered = NULL;
    free(memory);
    relief_navigator_destroy(navigator);
    relief_survey_destroy(survey);
    relief_map_destroy(map);
}

int main(void) {
    const double sizes[] = {20, 80};
    relief_navigator_config config = relief_navigator_default_config();
    config.control.robot.turning_radius = relief_control_default_config().robot.turning_radius;
    config.planning = RELIEF_PLANNING_IN_LINE;
    puts("window, m   command: median, 99%   frame: median, longest (ms)");
    for (int i = 0; i < LENGTH(sizes); i++) {
        static sim_course course;
        static timings times;
        times = (timings){0};
        sim_make_course(SIM_HAZARDS, SEED, config.control.robot.footprint, &course);
        course.drive.rig.config.map.size = sizes[i];
        drive(&course, &config, &times);
        printf("%9.0f %17.2f %5.2f %14.2f %8.1f\n", sizes[i], median(times.command_ms, times.commands),
               quantile(times.command_ms, times.commands, 0.99), median(times.frame_ms, times.frames),
               quantile(times.frame_ms, times.frames, 1));
    }
    return 0;
}
