# What the binding uses of include/relief. The C compiler checks each use against the headers themselves.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

cdef extern from "relief/relief.h" nogil:
    # ---- base.h, grid.h ----
    ctypedef bint c_bool "bool"
    const char *RELIEF_VERSION

    ctypedef enum relief_status:
        RELIEF_OK, RELIEF_BAD_INPUT, RELIEF_NO_MEMORY, RELIEF_UNAVAILABLE, RELIEF_WRITE_FAILED, RELIEF_NO_RESULT
    ctypedef struct relief_error:
        char message[1024]
    ctypedef struct relief_pose:
        double time
        double position[3]
        double orientation[4]
    ctypedef enum relief_setting_type:
        RELIEF_SETTING_FLOAT, RELIEF_SETTING_INT
    ctypedef struct relief_setting:
        const char *name
        relief_setting_type type
        int count
        double low, high
        const char *unit
        const char *help
        const char *const *choices
    double relief_setting_get(const relief_setting *, const void *, int)
    relief_status relief_setting_set(const relief_setting *, void *, int, double, relief_error *)

    ctypedef struct relief_grid:
        const void *values
        int width, height
        double resolution
        double origin[2]
    ctypedef struct relief_placement:
        double x, y, yaw
    enum:
        RELIEF_COST_MAX_GRADED, RELIEF_COST_INSCRIBED, RELIEF_COST_LETHAL, RELIEF_COST_UNKNOWN
    uint8_t relief_footprint_cost(const relief_grid *, double, double, relief_placement)
    uint8_t relief_path_cost(const relief_grid *, double, double, const relief_placement *, size_t)

    # ---- attribute_types.h ----
    ctypedef enum relief_attribute_type:
        RELIEF_ATTRIBUTE_COLOUR
    ctypedef struct relief_attribute:
        char *name
    ctypedef struct relief_attribute_config:
        int count
        relief_attribute *list
    ctypedef enum relief_value_format:
        RELIEF_FORMAT_F32, RELIEF_FORMAT_F64, RELIEF_FORMAT_U8, RELIEF_FORMAT_U16, RELIEF_FORMAT_U32, RELIEF_FORMAT_I32
        RELIEF_FORMAT_RGB8
    ctypedef struct relief_field:
        const void *values
        size_t stride
        relief_value_format format
    ctypedef struct relief_picture:
        const void *pixels
        int width, height, attribute
        size_t pixel_bytes, row_bytes
        relief_value_format format

    # ---- map.h, rig.h ----
    enum:
        RELIEF_MAX_POINTS, RELIEF_MAX_TRAJECTORY_POSES, RELIEF_STAGE_COUNT
    ctypedef struct relief_map:
        pass
    ctypedef struct relief_map_config:
        pass
    ctypedef struct relief_map_info:
        size_t memory_bytes, device_bytes
        const char *hardware
        int cells
        double resolution
    ctypedef enum relief_sensor_type:
        RELIEF_SENSOR_DEPTH, RELIEF_SENSOR_LIDAR, RELIEF_SENSOR_IMAGE
    ctypedef struct relief_sensor_config:
        pass
    ctypedef struct relief_mount_estimate:
        double mount[7]
        double rotation_deg[3]
        double time_offset
    ctypedef struct relief_box:
        float min[3]
        float max[3]
    ctypedef struct relief_body_estimate:
        bint is_found
        relief_box box
    ctypedef struct relief_trajectory:
        int count
        relief_pose *poses
    ctypedef enum relief_depth_format:
        RELIEF_DEPTH_U16, RELIEF_DEPTH_F32
    ctypedef struct relief_depth_image:
        const void *pixels
        int width, height
        size_t row_bytes
        relief_depth_format format
    ctypedef struct relief_cloud:
        size_t count
        relief_field *fields
    ctypedef enum relief_drop:
        RELIEF_DROP_COUNT
    ctypedef struct relief_label:
        const char *name
        const char *meaning
    ctypedef struct stage_time:
        const char *name
        float milliseconds
    ctypedef struct relief_frame_report:
        uint32_t returns, used
        uint32_t *dropped
        bint aligned, window_dropped
        double height_error
        double tilt_error[2]
        stage_time *stages
        float size_to_hold
    ctypedef enum relief_layer:
        RELIEF_LAYER_ELEVATION, RELIEF_LAYER_NORMAL_X, RELIEF_LAYER_NORMAL_Y, RELIEF_LAYER_COST, RELIEF_LAYER_COUNT
    ctypedef struct relief_layer_info:
        const char *name
        const char *unit
        const char *meaning
        size_t value_bytes
    ctypedef enum relief_reason:
        RELIEF_REASON_COUNT, RELIEF_REASON_UNKNOWN
    ctypedef struct relief_voxel:
        pass
    ctypedef struct rig_sensor:
        char *name
        relief_sensor_config config
    ctypedef struct relief_rig:
        relief_map_config config
        int sensor_count
        rig_sensor *sensors
    ctypedef struct relief_frame:
        int sensor
        relief_pose pose
        relief_depth_image image
        relief_cloud cloud
        relief_trajectory trajectory
        relief_picture picture

    relief_map_config relief_map_default_config()
    const relief_setting *relief_map_settings()
    relief_sensor_config relief_sensor_default_config(relief_sensor_type)
    const relief_setting *relief_sensor_settings()
    relief_status relief_map_create_for_rig(const relief_rig *, relief_map **, relief_error *)
    void relief_map_destroy(relief_map *)
    relief_map_info relief_map_describe(const relief_map *)
    relief_status relief_map_add_sensor(relief_map *, const relief_sensor_config *, int *, relief_error *)
    relief_status relief_map_mount(relief_map *, int, relief_mount_estimate *, relief_error *)
    relief_status relief_map_body(relief_map *, int, relief_body_estimate *, relief_error *)
    relief_status relief_map_add_frame(relief_map *, const relief_frame *, relief_error *)
    relief_status relief_map_report(relief_map *, relief_frame_report *, relief_error *)
    relief_label relief_drop_label(relief_drop)
    relief_label relief_reason_label(relief_reason)
    relief_layer_info relief_layer_describe(relief_layer)
    relief_grid relief_map_layer(relief_map *, relief_layer)
    relief_status relief_map_voxels(relief_map *, void (*)(const relief_voxel *, void *) noexcept nogil, void *,
                                    relief_error *)

    # ---- attributes.h ----
    enum:
        RELIEF_MAX_ATTRIBUTE_LAYERS
    ctypedef struct relief_attribute_layer:
        char *name
        relief_attribute_type type
    const relief_attribute_config *relief_map_attributes(const relief_map *)
    int relief_attribute_layers(const relief_attribute_config *, relief_attribute_layer *)
    relief_grid relief_map_attribute(relief_map *, const char *)

    # ---- survey.h, query.h, layer_picture.h ----
    enum:
        RELIEF_MAX_GRID_CELLS
    ctypedef struct relief_survey:
        pass
    ctypedef struct relief_surface_query:
        const double *xy
        size_t count
        double *heights
        float *normals
    relief_status relief_survey_capture(relief_survey *, relief_error *)
    relief_status relief_map_surfaces_at(relief_map *, const relief_surface_query *, relief_error *)
    relief_status relief_survey_surfaces_at(const relief_survey *, const relief_surface_query *, relief_error *)
    relief_status relief_survey_copy_layer(const relief_survey *, relief_layer, const double *, relief_grid *,
                                           relief_error *)
    relief_status relief_survey_copy_attribute(const relief_survey *, const char *, const double *, relief_grid *,
                                               relief_error *)
    ctypedef enum relief_cell_type:
        RELIEF_CELL_FLOAT, RELIEF_CELL_BYTE, RELIEF_CELL_COLOUR
    ctypedef struct relief_named_grid:
        relief_grid grid
        relief_cell_type type
        const char *name
        const char *unit
    relief_status relief_layer_picture(const relief_named_grid *, void **, size_t *, relief_error *)

    # ---- io.h, rig_io.h, robot.h ----
    ctypedef struct relief_robot_description:
        int count
    ctypedef struct relief_recording_options:
        const char *config_file
        const char *const *settings
        size_t setting_count
        bint stops_early, stands_still, trusts_rig, ignores_poses, refines
        double until
        c_bool (*on_progress)(const char *, size_t, size_t, void *) noexcept nogil
        void *progress_context
    relief_status relief_read_rig(const relief_recording_options *, relief_rig *, relief_robot_description *,
                                  relief_error *)
    double relief_robot_value(const relief_robot_description *, const char *)
    relief_status relief_robot_apply(const relief_robot_description *, const relief_setting *, void *, relief_error *)
    relief_status relief_read_settings_and_robot(const relief_recording_options *, const relief_setting *, void *,
                                                 relief_robot_description *, relief_error *)
    relief_status relief_pose_from_matrix(const double *, double, relief_pose *, relief_error *)
    relief_status relief_settings_read(const relief_setting *, void *, const char *, relief_error *)
    relief_status relief_settings_assign(const relief_setting *, void *, const char *, relief_error *)

    # ---- mapping.h ----
    ctypedef struct relief_mapping:
        pass
    ctypedef struct relief_mapping_totals:
        uint64_t frames, windows_dropped
        double first_time, last_time, seconds, metres, height_error
    relief_status relief_mapping_create(const relief_rig *, relief_mapping **, relief_error *)
    relief_status relief_mapping_of_recording(const char *, const relief_recording_options *, relief_mapping **,
                                              char **, relief_error *)
    void relief_mapping_set_title(relief_mapping *, const char *)
    void relief_mapping_destroy(relief_mapping *)
    relief_status relief_mapping_add(relief_mapping *, const relief_frame *, relief_error *)
    relief_status relief_mapping_add_sensor(relief_mapping *, const char *, const relief_sensor_config *, int *,
                                            relief_error *)
    relief_map *relief_mapping_map(relief_mapping *)
    relief_survey *relief_mapping_survey(relief_mapping *)
    const relief_rig *relief_mapping_rig(const relief_mapping *)
    const relief_robot_description *relief_mapping_robot(const relief_mapping *)
    void relief_mapping_set_robot(relief_mapping *, const relief_robot_description *)
    const relief_mapping_totals *relief_mapping_sum_up(const relief_mapping *)
    relief_status relief_mapping_write(relief_mapping *, const char *, relief_error *)
    relief_status relief_mapping_check_rig(const relief_mapping *, bint, relief_error *)
    relief_status relief_mapping_save(relief_mapping *, const char *, relief_error *)
    relief_status relief_mapping_resume(const char *, const relief_rig *, relief_mapping **, relief_error *)
    relief_status relief_map_save(relief_map *, const char *, relief_error *)
    relief_status relief_map_resume(const char *, const relief_rig *, relief_map **, relief_error *)

    # ---- odometry.h ----
    ctypedef struct relief_odometry:
        pass
    ctypedef struct relief_odometry_config:
        pass
    ctypedef struct relief_imu_sample:
        pass
    ctypedef enum relief_scan_outcome:
        pass
    ctypedef struct odometry_imu:
        bint is_used, is_rejected
        double time_offset
    ctypedef struct relief_odometry_result:
        odometry_imu imu
        relief_scan_outcome outcome
        bint is_placed, is_lost, is_level_doubtful
        relief_pose pose
        relief_trajectory trajectory
        double velocity[3]
        double angular_velocity[3]
        float fit
        int weak_count
        double weak_directions[6][6]
        double covariance[6][6]
        double up[3]
    relief_status relief_read_odometry_config(const relief_recording_options *, relief_odometry_config *,
                                              relief_error *)
    relief_status relief_odometry_create(const relief_odometry_config *, relief_odometry **, relief_error *)
    void relief_odometry_destroy(relief_odometry *)
    relief_status relief_odometry_add_imu(relief_odometry *, const relief_imu_sample *, relief_error *)
    relief_status relief_odometry_add_pose(relief_odometry *, const relief_pose *, relief_error *)
    relief_status relief_odometry_add_scan(relief_odometry *, const relief_cloud *, double, relief_odometry_result *,
                                           relief_error *)
    relief_label relief_scan_outcome_label(relief_scan_outcome)

    # ---- footholds.h, height_scan.h ----
    ctypedef struct relief_footholds:
        pass
    ctypedef struct relief_footholds_config:
        pass
    ctypedef struct relief_ring:
        const void *vertices
        size_t count
    ctypedef struct relief_polygon:
        const relief_ring *rings
        size_t ring_count
    ctypedef struct relief_foothold:
        const double *centre
        const double *normal
        double area, roughness
        relief_polygon outline
        const relief_polygon *insets
        size_t inset_count
    ctypedef struct relief_foothold_set:
        const relief_foothold *regions
        size_t count
    ctypedef enum relief_scan_convention:
        RELIEF_SCAN_ISAAC_LAB, RELIEF_SCAN_LEGGED_GYM
    ctypedef struct relief_height_scan_config:
        int points[2]
    relief_footholds_config relief_footholds_default_config()
    const relief_setting *relief_footholds_settings()
    relief_status relief_read_footholds_config(const char *, const relief_recording_options *,
                                               relief_footholds_config *, relief_error *)
    relief_status relief_footholds_create(const relief_footholds_config *, relief_footholds **, relief_error *)
    void relief_footholds_destroy(relief_footholds *)
    relief_status relief_footholds_find(relief_footholds *, relief_map *, relief_foothold_set *, relief_error *)
    relief_height_scan_config relief_height_scan_default_config(relief_scan_convention)
    const relief_setting *relief_height_scan_settings()
    relief_status relief_height_scan(const relief_height_scan_config *, const relief_grid *, const relief_pose *,
                                     float *, uint8_t *, relief_error *)

    # ---- plan.h, plan_io.h ----
    ctypedef struct relief_terrain:
        relief_grid cost
        const float *normal_x
        const float *normal_y
    ctypedef struct relief_planner:
        pass
    ctypedef struct relief_plan_map:
        pass
    ctypedef struct relief_lattice:
        double turning_radius
    ctypedef enum relief_planner_kind:
        RELIEF_PLANNER_LATTICE
    ctypedef struct plan_robot:
        double turning_radius
    ctypedef struct plan_lattice:
        const relief_lattice *primitives
    ctypedef struct relief_plan_config:
        relief_planner_kind planner
        plan_robot robot
        plan_lattice lattice
    ctypedef struct relief_terrain_options:
        pass
    ctypedef struct relief_plan_setup:
        relief_plan_config config
        relief_terrain_options terrain
    ctypedef struct relief_plan_request:
        relief_placement start, goal
        double start_speed
    ctypedef struct relief_path_pose:
        pass
    ctypedef enum relief_plan_outcome:
        RELIEF_PLAN_START_BLOCKED, RELIEF_PLAN_GOAL_BLOCKED, RELIEF_PLAN_NO_PATH, RELIEF_PLAN_LIMIT_REACHED
    ctypedef struct relief_path:
        relief_plan_outcome outcome
        const relief_path_pose *poses
        size_t count
    relief_plan_config relief_plan_default_config()
    const relief_setting *relief_plan_settings()
    relief_terrain_options relief_terrain_default_options()
    const relief_setting *relief_terrain_settings()
    relief_status relief_read_plan_setup_over(const relief_robot_description *, const relief_recording_options *,
                                              relief_plan_setup *, relief_error *)
    relief_status relief_read_plan_setup(const char *, const relief_recording_options *, relief_plan_setup *,
                                         relief_error *)
    relief_status relief_lattice_load(const char *, relief_lattice *, relief_error *)
    relief_status relief_planner_create(const relief_plan_config *, relief_planner **, relief_error *)
    void relief_planner_destroy(relief_planner *)
    relief_status relief_plan(relief_planner *, const relief_terrain *, const relief_plan_request *, relief_path *,
                              relief_error *)
    relief_status relief_terrain_load(const char *, const relief_terrain_options *, relief_terrain *, relief_error *)
    void relief_terrain_free(relief_terrain *)
    relief_status relief_plan_map_load(const char *, const relief_terrain_options *, const relief_plan_config *,
                                       relief_placement, relief_plan_map **, relief_error *)
    void relief_plan_map_destroy(relief_plan_map *)
    relief_status relief_plan_on_map(relief_planner *, const relief_plan_map *, const relief_plan_request *,
                                     relief_path *, relief_error *)

    # ---- navigate.h ----
    ctypedef struct relief_navigator:
        pass
    ctypedef enum relief_planning:
        RELIEF_PLANNING_IN_LINE
    ctypedef struct relief_navigator_config:
        relief_planning planning
    ctypedef struct relief_mover:
        pass
    ctypedef enum relief_navigator_state:
        pass
    ctypedef struct relief_navigation:
        double speed, yaw_rate, steering, remaining, lag
        relief_navigator_state state
        char *reason
        size_t goal_index, mover_count
        relief_mover *movers
    relief_navigator_config relief_navigator_default_config()
    const relief_setting *relief_navigator_settings()
    relief_status relief_read_navigator_config(const relief_recording_options *, relief_navigator_config *,
                                               relief_error *)
    relief_status relief_navigator_create(const relief_navigator_config *, relief_map *, relief_survey *,
                                          relief_navigator **, relief_error *)
    void relief_navigator_destroy(relief_navigator *)
    relief_status relief_navigator_add_frame(relief_navigator *, const relief_frame *, relief_error *)
    relief_status relief_navigator_add_odometry(relief_navigator *, const relief_pose *, relief_error *)
    relief_status relief_navigator_set_goals(relief_navigator *, const relief_placement *, size_t, relief_error *)
    void relief_navigator_cancel(relief_navigator *)
    const char *relief_navigator_state_name(relief_navigator_state)
    relief_status relief_navigate(relief_navigator *, double, relief_navigation *, relief_error *)
    size_t relief_navigator_path(relief_navigator *, relief_path_pose *, size_t)

    # ---- track.h ----
    ctypedef struct relief_track_config:
        pass
    ctypedef struct relief_tracker:
        pass
    ctypedef struct relief_track_batch:
        pass
    ctypedef struct relief_reading:
        double time, range, bearing, sensor_x, sensor_y, sensor_yaw
    ctypedef enum relief_reading_use:
        RELIEF_READING_USED, RELIEF_READING_WILD, RELIEF_READING_STARTED, RELIEF_READING_ABSENT
    ctypedef struct relief_estimate:
        double time, x, y, vx, vy
        double covariance[4][4]
        relief_reading_use use
    ctypedef struct relief_sweep:
        double time
        const double *ranges
        const double *bearings
        double sensor_x, sensor_y, sensor_yaw
    relief_track_config relief_track_default_config()
    const relief_setting *relief_track_settings()
    relief_status relief_tracker_create(const relief_track_config *, relief_tracker **, relief_error *)
    void relief_tracker_destroy(relief_tracker *)
    relief_status relief_tracker_start(relief_tracker *, const relief_estimate *, relief_error *)
    relief_status relief_tracker_add(relief_tracker *, const relief_reading *, relief_estimate *, relief_error *)
    bint relief_tracker_predict(const relief_tracker *, double, relief_estimate *)
    relief_status relief_track_filter(const relief_track_config *, const relief_reading *, size_t, relief_estimate *,
                                      relief_error *)
    relief_status relief_track_smooth(const relief_track_config *, const relief_reading *, size_t, relief_estimate *,
                                      relief_error *)
    relief_status relief_track_batch_create(const relief_track_config *, size_t, relief_track_batch **, relief_error *)
    void relief_track_batch_destroy(relief_track_batch *)
    relief_status relief_track_batch_add(relief_track_batch *, const relief_sweep *, relief_error *)
    bint relief_track_batch_estimate(const relief_track_batch *, size_t, relief_estimate *)

    # ---- fleet.h ----
    enum:
        RELIEF_FLEET_MAX_ROBOTS
    ctypedef struct relief_fleet:
        pass
    ctypedef struct relief_fleet_config:
        pass
    ctypedef struct relief_fleet_robot:
        pass
    ctypedef struct relief_fleet_disc:
        pass
    ctypedef struct relief_fleet_scene:
        const relief_fleet_robot *robots
        size_t robot_count
        const relief_fleet_disc *obstacles
        size_t obstacle_count
        const relief_grid *map
    ctypedef enum relief_fleet_state:
        RELIEF_FLEET_MOVING, RELIEF_FLEET_WAITING, RELIEF_FLEET_ARRIVED
    ctypedef struct relief_fleet_body:
        pass
    ctypedef struct relief_fleet_report:
        uint64_t steps, jam_moves
        size_t route_fields, route_bytes
    relief_fleet_config relief_fleet_default_config()
    const relief_setting *relief_fleet_settings()
    relief_fleet_robot relief_fleet_default_robot()
    const relief_setting *relief_fleet_robot_settings()
    relief_status relief_fleet_create(const relief_fleet_config *, const relief_fleet_scene *, relief_fleet **,
                                      relief_error *)
    void relief_fleet_destroy(relief_fleet *)
    relief_status relief_fleet_step(relief_fleet *, relief_error *)
    relief_fleet_body relief_fleet_look(const relief_fleet *, size_t)
    size_t relief_fleet_under_way(const relief_fleet *)
    void relief_fleet_gaps(relief_fleet *, double *)
    relief_status relief_fleet_locate(relief_fleet *, size_t, const double *, double, relief_error *)
    relief_status relief_fleet_send(relief_fleet *, size_t, const double *, relief_error *)
    relief_fleet_report relief_fleet_sum_up(const relief_fleet *)
    relief_status relief_fleet_step_one(relief_fleet *, size_t, const relief_fleet_body *, size_t, relief_fleet_body *,
                                        relief_error *)

cdef extern from "points.h" nogil:
    ctypedef struct strided_numbers:
        const char *first
        ptrdiff_t row_step, column_step
        bint are_doubles
    ctypedef struct point_arrays:
        size_t count
        strided_numbers xyz, times
        const char *begin
        const char *end
    bint relief_python_cloud(const point_arrays *, relief_cloud *, void **)

cdef extern from "records.h" nogil:
    ctypedef struct record_field:
        const char *name
        size_t offset
        const char *type
        size_t rows, count
    const record_field *voxel_fields
    const record_field *path_pose_fields
    const record_field *mover_fields
    const record_field *estimate_fields
    const record_field *body_fields
