# Limits on the mean over the seeds, with default settings. A number is a maximum, and a pair is a range.
# Times are in runs of reference_loop.c, so that one limit suits fast and slow machines.
map:
  slope: &open {height_rmse_mm: 1.0, level_error_mm: 1.5, slope_rmse_deg: 0.125, unknown_pct: 0.05, false_lethal_pct: 0.005}
  jumps: *open
  tilt: {<<: *open, height_rmse_mm: 1.3, level_error_mm: 2.5, slope_rmse_deg: 0.14}
  yard: &yard
    {height_rmse_mm: 1.0, level_error_mm: 1.5, slope_rmse_deg: 0.15, kerb_rmse_mm: 1.5, unknown_pct: 0.05,
     false_lethal_pct: 0.01, ghost_pct: 0.05, blocked_under_canopy_pct: 0.05, missed_hazard_pct: 0.2,
     missed_walker_pct: 0, open_ditch_pct: 0, unmarked_ditch_pct: 15, unnoticed_kerb_pct: 0}
  field: {<<: *yard, height_rmse_mm: 1.5, level_error_mm: 3, slope_rmse_deg: 0.17, kerb_rmse_mm: 2.5}
  yard-lidar: {<<: *yard, height_rmse_mm: 1.1, kerb_rmse_mm: 1.7, ghost_pct: 0.15, unmarked_ditch_pct: 30}
  yard-camera:  # no limit on ghosts: a camera cannot clear the place where it last saw someone
    {height_rmse_mm: 1.8, level_error_mm: 2.5, slope_rmse_deg: 0.3, kerb_rmse_mm: 3, unknown_pct: 0.1,
     false_lethal_pct: 0.02, blocked_under_canopy_pct: 0.1, missed_hazard_pct: 0.8,
     missed_walker_pct: 0, open_ditch_pct: 0, unnoticed_kerb_pct: 0}
speed:  # on one thread
  field:
    {camera_frame_loops: 0.27, lidar_frame_loops: 0.42, camera_frame_p99_loops: 0.6, lidar_frame_p99_loops: 0.9,
     whole_command_loops: 400, memory_mb: 16}
plan:
  hybrid: &plan {drivable_pct: [100, 100], length_over_known_route: 0.95, process_loops: 65}
  lattice: *plan
track:
  manoeuvres: {filtered_ratio: 0.78, smoothed_ratio: 0.42, filtered_nees: [1.4, 2.8], smoothed_nees: [1.3, 2.8]}
fleet:
  circle8: &fleet {arrived_pct: [100, 100], contacts: 0, too_fast: 0, makespan_ratio: 1.3}
  circle64: *fleet
  circle250: *fleet
  orchard: *fleet
  trap: {<<: *fleet, makespan_ratio: 1.35}
  door: {<<: *fleet, makespan_ratio: 2.8}
