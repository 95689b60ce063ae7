pkg_check_modules(VBRECON_CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.80)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.c)
add_executable(vbrecon ${SOURCES})
target_link_libraries(vbrecon PRIVATE vbrecon_server PkgConfig::VBRECON_CURL)
set_target_properties(vbrecon PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
