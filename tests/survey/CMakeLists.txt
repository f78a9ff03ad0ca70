add_executable(sweep_survey buffers.cpp build_floats.cpp build_integers.cpp build_structs.cpp case.cpp compare.cpp
  draw.cpp fill.cpp main.cpp measure.cpp report.cpp work.cpp)
target_include_directories(sweep_survey PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(sweep_survey PRIVATE sweep::sweep fmt::fmt-header-only Threads::Threads)
target_compile_options(sweep_survey PRIVATE -O1)  # it takes longer to build than to run
sweep_enable_warnings(sweep_survey)

# Every kind of case must build and run, with or without a GPU.
add_test(NAME Survey.RunsOnTheHost COMMAND sweep_survey --host --most-items 5000 --count 200)
