# example_test(NAME STATUS OUTPUT_REGEX EXAMPLE ARGUMENT...)
function(example_test name status output example)
  add_test(NAME Examples.${example}.${name}
    COMMAND ${CMAKE_COMMAND} "-DCOMMAND=$<TARGET_FILE:${example}>;${ARGN}" -DSTATUS=${status} "-DOUTPUT=${output}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/expect.cmake
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

example_test(results 0 "^device: .*result  0 0 1 4 2 0 2 5 .*result  4 6 7 3.5 1.75 0.875 .*result  1 7 9 19 .*1 pass" tour)

function(csv_test name status output)
  example_test(${name} ${status} "${output}" csv_index csv/${name}.csv)
endfunction()

csv_test(quoted 0 "^4 records, 12 fields .3 in each")
csv_test(crlf_bom 0 "^3 records, 6 fields .2 in each")
csv_test(lone_cr 0 "^3 records, 6 fields")
csv_test(no_final_newline 0 "^2 records, 6 fields")
csv_test(blank_lines 0 "^3 records, 5 fields .1 to 2 in each")
csv_test(empty 0 "^0 records, 0 fields")
csv_test(stray_quote 0 "^4 records, 8 fields .2 in each")
csv_test(semicolons 0 "^3 records, 9 fields .3 in each")
csv_test(tabs 0 "^3 records, 6 fields .2 in each, split at tab")
csv_test(excel_hint 0 "^2 records, 4 fields .2 in each, split at ':'")
csv_test(unterminated 1 "line 4 is never closed")
csv_test(utf16 1 "UTF-16")
csv_test(utf16_without_bom 1 "line 1 has a NUL byte")
csv_test(missing 1 "missing.csv: No such file")
example_test(directory 1 "Is a directory" csv_index csv)
example_test(named_delimiter 0 "^4 records, 6 fields" csv_index --delimiter , csv/semicolons.csv)
example_test(usage 2 "^usage" csv_index --delimiter)

# These check their own results. Without a GPU they only compile their kernels.
foreach(example transpose histogram cluster_smooth cooperative_normalize blelloch)
  example_test(results 0 "as a loop does|agree with sweep's scan|needs a GPU to run" ${example})
  set_tests_properties(Examples.${example}.results PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: ")
endforeach()
