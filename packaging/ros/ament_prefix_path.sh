# shellcheck shell=sh
# colcon's setup scripts source this, so that `ros2 run` and `ros2 launch` find the package.
_colcon_prepend_unique_value AMENT_PREFIX_PATH "$COLCON_CURRENT_PREFIX"
