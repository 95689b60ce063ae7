add_library(job_samples STATIC job_samples.c)
target_link_libraries(job_samples PUBLIC vbrecon_api PkgConfig::CHECK)

vbrecon_check(test_json_numbers job_samples)
vbrecon_check(test_job_reader job_samples)
vbrecon_check(test_job_run job_samples)
vbrecon_check(test_job_uploads job_samples)
vbrecon_check(test_result_text job_samples)
