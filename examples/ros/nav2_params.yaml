# Nav2's cost maps, fed by `relief node`. Merge these into your own parameters, and set the frames and the footprint.
# Nav2's defaults would turn Relief's graded and unknown cells into free space, and would go on driving on the last map of
# a mapper that has died. The keys are those in the sources of Nav2 for Humble, Jazzy, Kilted and Lyrical.
local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_link
      footprint: "[[0.6, 0.4], [0.6, -0.4], [-0.6, -0.4], [-0.6, 0.4]]"
      rolling_window: true
      width: 18
      height: 18
      resolution: 0.1
      update_frequency: 20.0       # on Lyrical the controller waits for an update after each new map
      publish_frequency: 2.0
      trinary_costmap: false       # keeps the grades
      track_unknown_space: true    # keeps the unknown
      unknown_cost_value: 254      # never sent, so unknown is lethal here: MPPI and pure pursuit would drive over it
      lethal_cost_threshold: 100
      plugins: [relief_layer, heartbeat_layer, inflation_layer]
      relief_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_topic: /relief/occupancy
        map_subscribe_transient_local: true
      # This marks nothing. Without a heartbeat it makes the cost map stale, and the controller then gives no command.
      # Humble's publishes no stop, so there the velocity smoother's or the base's timeout must stop the robot.
      heartbeat_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        footprint_clearing_enabled: false
        observation_sources: heartbeat
        heartbeat:
          topic: /relief/heartbeat
          data_type: PointCloud2
          expected_update_rate: 0.5    # seconds; keep it above the time between two frames
          marking: true                # only a source that marks or clears is watched
          clearing: false
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 1.0
        cost_scaling_factor: 3.0

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_link
      footprint: "[[0.6, 0.4], [0.6, -0.4], [-0.6, -0.4], [-0.6, 0.4]]"
      rolling_window: true
      width: 18                    # Smac refuses a goal outside this window
      height: 18
      resolution: 0.1
      update_frequency: 2.0
      publish_frequency: 1.0
      trinary_costmap: false
      track_unknown_space: true
      lethal_cost_threshold: 100
      plugins: [relief_layer, inflation_layer]
      relief_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_topic: /relief/occupancy
        map_subscribe_transient_local: true
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 1.0
        cost_scaling_factor: 3.0

planner_server:
  ros__parameters:
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_smac_planner::SmacPlannerHybrid    # until Iron: nav2_smac_planner/SmacPlannerHybrid
      allow_unknown: false                            # Nav2's planners cross unknown cells by default

# From Jazzy on, this stops every command without a heartbeat: also those of the recovery behaviours, and those in the
# half second after the cost map has been cleared. Keep your own sources in the list, and your own polygons.
collision_monitor:
  ros__parameters:
    observation_sources: [heartbeat]
    heartbeat:
      type: pointcloud
      topic: /relief/heartbeat
      source_timeout: 0.5
