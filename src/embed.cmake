# Run as a script: writes OUTPUT, a C file in which `const MemoryFile NAME[]` holds every file under
# FOLDER, in path order, and `const size_t NAME_count` counts them. A NUL follows each file's bytes.
file(GLOB_RECURSE paths RELATIVE ${FOLDER} ${FOLDER}/*)
set(count 0)
set(source "#include \"base/os/file.h\"\n")
foreach(path IN LISTS paths)
  file(READ ${FOLDER}/${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND source "static const unsigned char file${count}[] = {${bytes}0};\n")
  string(APPEND entries "{\"${path}\", file${count}, sizeof file${count} - 1},\n")
  math(EXPR count "${count} + 1")
endforeach()
file(WRITE ${OUTPUT} "${source}const MemoryFile ${NAME}[] = {\n${entries}{0}};\n"
                     "const size_t ${NAME}_count = ${count};\n")
