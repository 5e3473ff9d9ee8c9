# cmake -DFOLDER=web/assets -DOUTPUT=assets.c -P embed.cmake writes the table that assets.h declares.
#
# Browsers refuse ES modules on file://, where an exported dashboard is opened. So the modules become one plain
# script, each after those that it imports, without their imports and the word `export`. They share one block, in
# which a name that two of them declare is a syntax error.
cmake_minimum_required(VERSION 3.18)

# Appends to `script` and `joined`.
function(join_module name)
  if(name IN_LIST joined)
    return()
  endif()
  list(APPEND joined ${name})
  file(READ ${FOLDER}/js/${name} text)
  string(REGEX MATCHALL "from \"\\./[a-z_]+\\.js" imports "${text}")
  list(TRANSFORM imports REPLACE ".*/" "")
  foreach(import ${imports})
    join_module(${import})
  endforeach()
  string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  set(script "${script}${text}" PARENT_SCOPE)
  set(joined ${joined} PARENT_SCOPE)
endfunction()

# Appends to `arrays` and `rows`.
function(embed name type text)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  string(HEX "${text}" hex)
  string(REGEX REPLACE ".." "0x\\0," bytes ${hex})
  set(arrays "${arrays}static const unsigned char ${symbol}[] = {${bytes}0};\n" PARENT_SCOPE)
  set(rows "${rows}    {\"${name}\", \"${type}; charset=utf-8\", (const char *)${symbol}},\n" PARENT_SCOPE)
endfunction()

join_module(main.js)
file(GLOB sheets ${FOLDER}/css/*.css)
foreach(sheet ${sheets})
  file(READ ${sheet} text)
  string(APPEND style "${text}")
endforeach()
file(READ ${FOLDER}/index.html page)
file(READ ${FOLDER}/icon.svg icon)

embed(index.html text/html "${page}")
embed(app.js text/javascript "\"use strict\";\n{${script}}\n")
embed(app.css text/css "${style}")
embed(icon.svg image/svg+xml "${icon}")
file(WRITE ${OUTPUT} "#include \"web/assets.h\"\n\n${arrays}\nconst Asset asset_table[] = {\n${rows}    {0},\n};\n")
