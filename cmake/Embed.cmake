# Writes the table behind base/embedded.h: the default models, and every file under src/ that is not C.
file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS models/*.model src/*)
list(FILTER embedded_files EXCLUDE REGEX "(\\.(c|h|inc|def|md|orig|rej|swp)|~)$")

set(embedded_data "")
set(embedded_table "")
foreach(file IN LISTS embedded_files)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${file})
  string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
  string(APPEND embedded_data "EMBED(${symbol}, \"${file}\");\n")
  string(APPEND embedded_table "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
endforeach()

set(embedded_source ${PROJECT_BINARY_DIR}/embedded_table.c)
configure_file(cmake/embedded_table.c.in ${embedded_source} @ONLY)
set_source_files_properties(${embedded_source} PROPERTIES OBJECT_DEPENDS "${embedded_files}")
