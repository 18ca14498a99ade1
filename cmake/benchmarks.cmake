find_package(GSL REQUIRED)

function(varbench_add_program name)
  add_executable(${name} ${ARGN})
  varbench_own_target(${name})
  target_link_libraries(${name} PRIVATE varbench)
endfunction()

varbench_add_program(varbench-bench tools/bench/kernels.cpp)
varbench_add_program(varbench-peers tools/bench/peers.cpp)
target_link_libraries(varbench-peers PRIVATE GSL::gsl)

file(GLOB calibration_sources CONFIGURE_DEPENDS tools/calibration/*.cpp)
if(calibration_sources)
  varbench_add_program(varbench-calibration ${calibration_sources})
endif()
