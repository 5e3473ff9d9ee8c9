# cmake -DFOLDER=web/assets -DOUTPUT=assets.c -P embed.cmake writes the table that assets.h declares.
#
# Browsers refuse ES modules on file://, where an exported dashboard is opened. So the modules become one plain
# script: their imports and the word `export` are dropped, and main.js, the only one that runs anything, goes last.
# They share one block, in which a name that two of them declare is a syntax error.

function(join_files result)
  set(joined "")
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(APPEND joined "\n${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

function(embed name type text)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  string(HEX "${text}" hex)
  string(REGEX REPLACE ".." "0x\\0," bytes ${hex})
  set(arrays "${arrays}static const unsigned char ${symbol}[] = {${bytes}0};\n" PARENT_SCOPE)
  set(rows "${rows}    {\"${name}\", \"${type}; charset=utf-8\", (const char *)${symbol}},\n" PARENT_SCOPE)
endfunction()

file(GLOB modules ${FOLDER}/js/*.js)
list(REMOVE_ITEM modules ${FOLDER}/js/main.js)
join_files(script ${modules} ${FOLDER}/js/main.js)
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")

file(GLOB sheets ${FOLDER}/css/*.css)
join_files(style ${sheets})
file(READ ${FOLDER}/index.html page)
file(READ ${FOLDER}/icon.svg icon)

embed(index.html text/html "${page}")
embed(app.js text/javascript "\"use strict\";\n{${script}}\n")
embed(app.css text/css "${style}")
embed(icon.svg image/svg+xml "${icon}")
file(WRITE ${OUTPUT} "#include \"web/assets.h\"\n\n${arrays}\nconst Asset asset_table[] = {\n${rows}    {0},\n};\n")
