# What `ros2 run` and `ros2 launch` look for in a prefix. colcon.pkg turns this on.

if(NOT dds_FOUND)
  message(FATAL_ERROR "The ROS 2 package needs Cyclone DDS 0.10 or 11: install cyclonedds-dev or ros-$ENV{ROS_DISTRO}-cyclonedds")
endif()

set(share ${CMAKE_INSTALL_DATADIR}/relief)
install(FILES package.xml DESTINATION ${share})
install(FILES launch/relief.launch.py DESTINATION ${share}/launch)
install(FILES packaging/ros/ament_prefix_path.dsv packaging/ros/ament_prefix_path.sh DESTINATION ${share}/hook)

# ROS knows a package by an empty file of its name, and looks for its programs in lib/NAME.
file(WRITE ${PROJECT_BINARY_DIR}/ros/index/relief "")
install(FILES ${PROJECT_BINARY_DIR}/ros/index/relief DESTINATION ${CMAKE_INSTALL_DATADIR}/ament_index/resource_index/packages)
file(CREATE_LINK ../../${CMAKE_INSTALL_BINDIR}/relief ${PROJECT_BINARY_DIR}/ros/relief SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/ros/relief DESTINATION lib/relief)
