qfft_add_library(Support
  Butterfly.cpp
  FftPlan.cpp
  FftPlanner.cpp
  FixedPoint.cpp
  Layout.cpp
  Roots.cpp
  Target.cpp)
