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

foreach(example advantages top_p ray_weights moving_average json_strings summed_area)
  example_test(results 0 "as a loop does" ${example})
endforeach()
example_test(results 0 "as a loop does.1 pass" selective_scan)
example_test(results 0 "as std::sort does" radix_sort)

function(json_test name status output)
  example_test(${name} ${status} "${output}" json_strings json/${name}.json)
endfunction()

json_test(escapes 0 "^7 strings, with 31 bytes")
json_test(crlf_bom 0 "^7 strings, with 31 bytes")
json_test(empty 0 "^0 strings, with 0 bytes")
json_test(unterminated 1 "line 3 is never closed")
json_test(truncated 1 "line 1 is never closed")
json_test(utf16 1 "this is UTF-16")
json_test(utf16_without_bom 1 "line 1 has a NUL byte")
json_test(missing 1 "missing.json: No such file")
example_test(usage 2 "^usage" json_strings --help)

# blur_test(NAME STATUS OUTPUT_REGEX AFTER ARGUMENT...): the argument OUT is a file that starts as a copy of plain.pgm.
function(blur_test name status output after)
  set(out ${CMAKE_CURRENT_BINARY_DIR}/blurred/${name}/out.pgm)
  list(TRANSFORM ARGN REPLACE "^OUT$" "${out}" OUTPUT_VARIABLE arguments)
  add_test(NAME Examples.summed_area.${name}
    COMMAND ${CMAKE_COMMAND} "-DCOMMAND=$<TARGET_FILE:summed_area>;${arguments}" -DSTATUS=${status} "-DOUTPUT=${output}"
            -DFILE=${out} -DBEFORE=plain.pgm -DAFTER=${after}.pgm -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_file.cmake
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/pgm)
endfunction()

function(good_pgm_test name after)
  blur_test(${name} 0 "^blurred 5 x 4 pixels" ${after} ${name}.pgm OUT 1)
endfunction()

function(bad_pgm_test name cause)
  blur_test(${name} 1 "${name}.pgm: ${cause}" plain ${name}.pgm OUT)
endfunction()

good_pgm_test(plain plain_blurred)
good_pgm_test(plain_crlf_bom plain_blurred)
good_pgm_test(binary binary_blurred)
good_pgm_test(binary_crlf binary_blurred)
good_pgm_test(binary_lone_cr binary_blurred)
good_pgm_test(wide wide_blurred)
bad_pgm_test(empty "the file is empty")
bad_pgm_test(header_truncated "the file is truncated: it ends before the maximum value")
bad_pgm_test(plain_truncated "the file is truncated: it has 18 of 5 x 4 samples")
bad_pgm_test(wide_truncated "the file is truncated: it has 19 of 5 x 4 samples")
bad_pgm_test(huge "the file is truncated: it has 3 of")
bad_pgm_test(binary_text_mode "more follows the 5 x 4 samples")
bad_pgm_test(too_bright "line 6: a sample is .256.")
bad_pgm_test(binary_too_bright "sample 4 is 255, above the maximum value of 200")
bad_pgm_test(colour "this is a colour PPM")
bad_pgm_test(png "this is a PNG")
bad_pgm_test(text "this is not a PGM")
bad_pgm_test(missing "No such file")
blur_test(default_radius 0 "radius of 2" plain_radius_2 plain.pgm OUT)
blur_test(largest_radius 0 "^blurred" plain_mean plain.pgm OUT 2147483647)
blur_test(negative_radius 2 "^usage" plain plain.pgm OUT -1)
blur_test(same_file 1 "this is the input" plain OUT OUT)
example_test(missing_folder 1 "missing/out.pgm: No such file" summed_area pgm/plain.pgm missing/out.pgm)
