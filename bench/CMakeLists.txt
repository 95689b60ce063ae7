add_executable(step_rate EXCLUDE_FROM_ALL step_rate.c)
# It times the Gaussian step alone, which is private to the library.
target_include_directories(step_rate PRIVATE ${PROJECT_SOURCE_DIR}/solvers)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
target_link_libraries(step_rate PRIVATE vbrecon_solvers PkgConfig::OPENBLAS)

add_executable(json_rate EXCLUDE_FROM_ALL json_rate.c)
target_link_libraries(json_rate PRIVATE vbrecon_api)

# The program itself, with the linker routing its products with A through a counter.
add_executable(vbrecon_counted EXCLUDE_FROM_ALL count_products.c $<TARGET_OBJECTS:vbrecon>)
target_include_directories(vbrecon_counted PRIVATE ${PROJECT_SOURCE_DIR}/solvers)
target_link_libraries(vbrecon_counted PRIVATE $<TARGET_PROPERTY:vbrecon,LINK_LIBRARIES>)
foreach(product apply adjoint adjoint_all residual to_spectrum from_spectrum)
  target_link_options(vbrecon_counted PRIVATE LINKER:--wrap=vb_system_${product})
endforeach()
