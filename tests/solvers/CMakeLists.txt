add_library(solver_fixtures STATIC fixtures.c)
target_link_libraries(solver_fixtures PUBLIC vbrecon_solvers PkgConfig::CHECK m)

find_package(Threads REQUIRED)

foreach(topic awkward_inputs driver fixed_points metrics noise refusals threshold units)
  vbrecon_check(test_${topic} solver_fixtures)
endforeach()
vbrecon_check(test_runtime solver_fixtures Threads::Threads)
vbrecon_check(test_devices solver_fixtures Threads::Threads)
foreach(topic step walk)
  vbrecon_check(test_${topic} solver_fixtures)
  target_include_directories(test_${topic} PRIVATE ${PROJECT_SOURCE_DIR}/solvers)
endforeach()

foreach(topic accuracy auto_accuracy auto_hard_inputs auto_methods auto_properties paper_schedule
              real_data signal waveform)
  vbrecon_pytest(test_${topic} vbrecon)
  # They import the reference solver and the problems from bench/.
  set_property(TEST test_${topic} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR})
endforeach()

# Eigenbases and bases are reached through the solvers' own headers.
add_library(operator_cases STATIC test_operators_cases.c)
target_include_directories(operator_cases PUBLIC ${PROJECT_SOURCE_DIR}/solvers)
target_link_libraries(operator_cases PUBLIC solver_fixtures Threads::Threads)
foreach(topic operators operators_bases operators_diagonal operators_refusals operators_threads)
  vbrecon_check(test_${topic} operator_cases)
endforeach()

vbrecon_check(test_image solver_fixtures)
target_sources(test_image PRIVATE test_image_scenes.c)
vbrecon_pytest(test_image_pictures vbrecon)
set_property(TEST test_image_pictures APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR})

vbrecon_check(test_problem_forms solver_fixtures)
vbrecon_check(test_problem_refusals solver_fixtures)
foreach(topic any_operator any_problem bases columns complex deconvolution)
  vbrecon_pytest(test_${topic} vbrecon)
  # They run whole jobs as the command-line tests do.
  set_property(TEST test_${topic} APPEND PROPERTY ENVIRONMENT
               PYTHONPATH=${PROJECT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tests/cli)
endforeach()
