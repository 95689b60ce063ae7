#include "cli/run/operator_flags.h"

#include "cli/run/job_command.h"
#include "vbrecon/implicit.h"

/* Each is named as the operator's key is. */
static const struct {
    const char *name, *meaning;
    job_array role; /* JOB_A for a word, which stays in A */
} keys[] = {
    {"operator", "In place of A_FILE: the T of y = T(signs * x[permutation])[rows].", JOB_A},
    {"rows", "The operator's outputs that were measured, as indices from 0.", JOB_ROWS},
    {"signs", "What the operator multiplies each entry of x by.", JOB_SIGNS},
    {"permutation", "The order in which the operator reads x, from 0.", JOB_PERMUTATION},
    {"kernel", "For convolution.", JOB_KERNEL},
    {"order", "For hadamard: sylvester or sequency.", JOB_A},
    {"values", "For hadamard: orthonormal, plus-minus or zero-one.", JOB_A},
};
enum { KEY_COUNT = sizeof keys / sizeof *keys };

void operator_flags_add(flag_list *flags) {
    for (size_t i = 0; i < KEY_COUNT; i++)
        flag_list_add(flags, (flag){keys[i].name, keys[i].role == JOB_A ? "NAME" : ARRAY_FILE,
                                    .meaning = keys[i].meaning,
                                    .choice_at = i == 0 ? vb_transform_name : NULL});
}

bool operator_flags_check(const arguments *parsed, api_error *error) {
    if (arguments_named(parsed, "operator"))
        return parsed->operand_count == 1 ||
               API_FAIL(error, API_MALFORMED, "",
                        "found two files, expected y alone, as --operator stands for A");
    for (size_t i = 0; i < KEY_COUNT; i++)
        if (arguments_named(parsed, keys[i].name))
            return API_FAIL(error, API_MALFORMED, "", "--%s needs --operator", keys[i].name);
    return true;
}

bool operator_flags_read(const arguments *parsed, const char *output, job_spec *job,
                         api_error *error) {
    job->fields = json_pack("{s{}}", "A");
    json_t *A = json_object_get(job->fields, "A");
    bool ok = A || API_NO_MEMORY(error);
    for (size_t i = 0; ok && i < KEY_COUNT; i++) {
        const char *text = arguments_named(parsed, keys[i].name);
        ok = !text ||
             (keys[i].role == JOB_A ? job_command_set_text(A, keys[i].name, text, error)
                                    : job_files_read_array(text, output, job, keys[i].role, error));
    }
    return ok && job_files_read_array(parsed->operands[0], output, job, JOB_Y, error);
}
