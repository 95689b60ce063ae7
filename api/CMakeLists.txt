pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)

file(GLOB SOURCES CONFIGURE_DEPENDS *.c experiments/*.c)
add_library(vbrecon_api STATIC ${SOURCES})
target_link_libraries(vbrecon_api PUBLIC PkgConfig::SODIUM)
target_include_directories(vbrecon_api PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(vbrecon_api PUBLIC vbrecon_solvers PkgConfig::JANSSON m)
add_subdirectory(formats)

# openapi.c and presets.c embed their JSON, as a list of bytes.
include(embed.cmake)
vbrecon_file_bytes(OPENAPI_BYTES openapi.json)
file(CONFIGURE OUTPUT openapi_bytes.h CONTENT "${OPENAPI_BYTES}\n")
vbrecon_file_bytes(PRESETS_BYTES experiments/presets.json)
file(CONFIGURE OUTPUT presets_bytes.h CONTENT "${PRESETS_BYTES}\n")
target_include_directories(vbrecon_api PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
