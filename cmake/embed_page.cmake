# Usage: cmake -DPAGE=FOLDER -DOUTPUT=FILE.c -P embed_page.cmake
# Turns the report's markup, style and script into two C strings. A page that opens from disk cannot import modules, so
# they are joined into one script without their import and export keywords.
file(READ ${PAGE}/page.html markup)
file(READ ${PAGE}/page.css style)
string(REPLACE "<link rel=\"stylesheet\" href=\"page.css\">" "<style>\n${style}</style>" markup "${markup}")

set(script "'use strict';\n")
file(GLOB modules ${PAGE}/*.js)
foreach(module ${modules})
  file(READ ${module} source)
  string(REGEX REPLACE "\nimport [^;]*;" "" source "${source}")
  string(REPLACE "\nexport " "\n" source "${source}")
  string(APPEND script "${source}\n")
endforeach()
string(APPEND script "openReport();\n")

set(code "/* Generated from src/view/page. */\n")
foreach(name markup script)
  string(HEX "${${name}}" digits)
  string(REGEX REPLACE "(................................................................)" "\\1\"\n\"" digits "${digits}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "\\\\x\\1" escapes "${digits}")
  string(APPEND code "const char relief_page_${name}[] =\n\"${escapes}\";\n")
endforeach()
file(WRITE ${OUTPUT} "${code}")
