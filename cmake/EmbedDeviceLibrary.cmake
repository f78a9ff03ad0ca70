# cmake -DOUTPUT=file.cpp -DFUNCTION=name -DINPUTS="a.cuh;b.cuh" -P EmbedDeviceLibrary.cmake
# Joins the device templates, in the order given, into one text, which that function returns.

set(text "#define SWEEP_DEVICE_CODE\n")
foreach(input IN LISTS INPUTS)
  file(READ ${input} content)
  string(REGEX REPLACE "(#pragma once|#include [^\n]*)\n+" "" content "${content}")
  string(APPEND text "\n${content}")
endforeach()

file(WRITE ${OUTPUT} "#include \"dsl/device_library.hpp\"

const std::string& sweep::dsl::${FUNCTION}() {
  static const std::string& text = *new std::string(R\"cuda(${text})cuda\");
  return text;
}
")
