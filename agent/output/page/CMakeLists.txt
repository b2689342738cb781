find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(page ${CMAKE_CURRENT_LIST_DIR})
# They share one scope, and main.js starts the page.
set(page_scripts text.js elements.js verdict.js plot.js rankings.js detail.js history.js main.js)
list(TRANSFORM page_scripts PREPEND ${page}/)
list(JOIN page_scripts "\\\",\\\"" joined_scripts)

hotkeyd_stage(page hotkeyd_report)
set_property(SOURCE ${page}/embedded.cpp PROPERTY OBJECT_DEPENDS ${page}/body.html ${page}/style.css
                                                  ${page_scripts} ${CHART_JS})
set_property(
  SOURCE ${page}/embedded.cpp
  PROPERTY COMPILE_DEFINITIONS
           "PAGE_BODY=\"\\\"${page}/body.html\\\"\"" "PAGE_STYLE=\"\\\"${page}/style.css\\\"\""
           "PAGE_SCRIPTS=\"\\\"${joined_scripts}\\\"\"" "PAGE_CHART_LIBRARY=\"\\\"${CHART_JS}\\\"\"")
