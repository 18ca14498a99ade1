# The package varbench, in python/ of the build folder. The install component `python` is a wheel's contents.
set(python_dir ${PROJECT_BINARY_DIR}/python/varbench)

file(GLOB extension_sources CONFIGURE_DEPENDS api/python/*.cpp)
Python_add_library(varbench_python MODULE WITH_SOABI ${extension_sources})
varbench_own_target(varbench_python)
target_link_libraries(varbench_python PRIVATE varbench pybind11::headers)
set_target_properties(varbench_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${python_dir}
                      CXX_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/lib)
# Unlike a RUNPATH, an RPATH also serves the libraries that our libraries need.
target_link_options(varbench_python PRIVATE LINKER:--disable-new-dtags)

file(GLOB python_files CONFIGURE_DEPENDS api/python/varbench/*.py* api/python/varbench/py.typed)
file(GLOB plot_files CONFIGURE_DEPENDS tools/plot/*.py)
file(MAKE_DIRECTORY ${python_dir}/plot)
foreach(file IN LISTS python_files plot_files)
  string(REGEX REPLACE "^.*/(api/python/varbench|tools)/" "" name ${file})
  file(CREATE_LINK ${file} ${python_dir}/${name} SYMBOLIC)
endforeach()

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${python_files} NOTICES.txt DESTINATION varbench ${in_wheel})
install(FILES ${plot_files} DESTINATION varbench/plot ${in_wheel})
install(TARGETS varbench_python LIBRARY DESTINATION varbench ${in_wheel})
install(TARGETS varbench RUNTIME_DEPENDENCY_SET carried LIBRARY DESTINATION varbench/lib NAMELINK_SKIP ${in_wheel})
varbench_install_wider_copies(varbench/lib ${in_wheel})
# Every Linux has the C and C++ runtimes and zlib, and a process must have one copy of each.
install(RUNTIME_DEPENDENCY_SET carried PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so)"
        LIBRARY DESTINATION varbench/lib ${in_wheel})
# A library's own search path would name the builder's folders, and would hide the extension's RPATH from it.
install(CODE [[
  file(GLOB_RECURSE libraries "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/varbench/lib/*")
  foreach(library IN LISTS libraries)
    if(NOT IS_SYMLINK "${library}")
      file(RPATH_REMOVE FILE "${library}")
    endif()
  endforeach()]] ${in_wheel})
