function(sweep_enable_warnings target)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${SWEEP_WARNINGS_AS_ERRORS}>:-Werror>>)
endfunction()
