<?xml version="1.0"?>
<package format="3">
  <name>relief</name>
  <version>0.1.0</version>
  <description>Terrain maps, planning and control for field robots</description>
  <maintainer email="maintainers@relief.invalid">The Relief project</maintainer>
  <license>NOASSERTION</license>

  <!-- scripts/setup installs the libraries for file formats. The build uses nothing of ROS but Cyclone DDS. -->
  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>pkg-config</buildtool_depend>
  <depend>cyclonedds</depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
