lanesmith_library(ptx lanesmith_util)
# Float instructions change the host's rounding mode.
set_source_files_properties(real.c PROPERTIES COMPILE_OPTIONS -frounding-math)
