find_package(Threads REQUIRED)
pkg_check_modules(SERVER_LIBRARIES REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71 sqlite3>=3.37
                  libpq)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.c)
add_library(vbrecon_server STATIC ${SOURCES})
target_link_libraries(vbrecon_server PUBLIC vbrecon_api Threads::Threads
                                     PRIVATE PkgConfig::SERVER_LIBRARIES)
add_subdirectory(dashboard)
