# Nav2's cost maps, fed by `relief node`. Merge these into your own parameters, and set the frames and the footprint.
# Nav2's defaults would turn Relief's graded and unknown cells into free space.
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
      update_frequency: 10.0
      publish_frequency: 2.0
      trinary_costmap: false       # keeps the grades
      track_unknown_space: true    # keeps the unknown
      unknown_cost_value: 254      # never sent, so unknown is lethal here: MPPI and pure pursuit would drive over it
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

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_link
      footprint: "[[0.6, 0.4], [0.6, -0.4], [-0.6, -0.4], [-0.6, 0.4]]"
      rolling_window: true
      width: 18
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
