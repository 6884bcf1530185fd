# Compiles these libraries of generated type support as one file each, since reading the same
# headers again for every interface is most of the build. The others' files do not compile together.
function(unify_type_support)
  foreach(kind c cpp fastrtps_c fastrtps_cpp)
    set(library ${PROJECT_NAME}__rosidl_typesupport_${kind})
    set_target_properties(${library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${library} PRIVATE -w)  # each file declares what it uses again
  endforeach()
endfunction()

if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
  cmake_language(DEFER CALL unify_type_support)
endif()
