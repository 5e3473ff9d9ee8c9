lanesmith_library(util Threads::Threads m)
