cmake_minimum_required(VERSION 3.16)
project(evolife_ros)

set(message_packages geometry_msgs nav_msgs sensor_msgs std_msgs)
foreach(package ament_cmake ament_cmake_python rosidl_default_generators ${message_packages})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})

# rosidl owns the Python package evolife_ros and its __init__.py. Our modules go in beside it.
install(DIRECTORY evolife evolife_ros DESTINATION ${PYTHON_INSTALL_DIR} PATTERN "*.pyc" EXCLUDE)
install(DIRECTORY maps DESTINATION ${PYTHON_INSTALL_DIR}/evolife PATTERN "*.pyc" EXCLUDE)
install(DIRECTORY config launch maps DESTINATION share/${PROJECT_NAME} PATTERN "*.pyc" EXCLUDE)
install(PROGRAMS scripts/node DESTINATION lib/${PROJECT_NAME})

if(BUILD_TESTING)
  find_package(launch_testing_ament_cmake REQUIRED)
  add_launch_test(test/launching/sim_launch.py TIMEOUT 900)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
