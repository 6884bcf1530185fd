# Builds the interfaces of the package that includes this file.
foreach(package ament_cmake builtin_interfaces geometry_msgs std_msgs rosidl_default_generators)
  find_package(${package} REQUIRED)
endforeach()
file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)
ament_package()
