# Never -ffast-math: it removes the NaN checks.
set(varbench_flags -march=${VARBENCH_ARCH} -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND varbench_flags -mprefer-vector-width=512)
endif()
if(NOT CMAKE_BUILD_TYPE)
  # A parent project that names no build type still gets times that mean something.
  list(APPEND varbench_flags -O3)
endif()

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " varbench_flags_text ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${varbench_flags})

# Private, so that a user's files keep their own CPU flags.
function(varbench_own_target target)
  target_compile_options(${target} PRIVATE ${varbench_flags} -Wall -Wextra -Wno-missing-field-initializers
                         # GCC 12 reports these inside its own intrinsics and string code.
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized -Wno-restrict>
                         $<$<BOOL:${VARBENCH_WERROR}>:-Werror>)
  target_link_libraries(${target} PRIVATE
    $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:CLI11::CLI11>
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> benchmark::benchmark PNG::PNG TBB::tbb)
endfunction()
