#include "api/job_reader.h"

#include "api/experiments/keys.h"
#include "api/names.h"

#include <errno.h>
#include <string.h>

static bool judge_outer_key(const char *key, bool *holds_arrays, api_error *error) {
    enum { PLAIN_KEYS = 5 };
    const char *known[PLAIN_KEYS + JOB_OUTER_ARRAY_COUNT + VB_GROUP_COUNT + EXPERIMENT_KEY_COUNT +
                      1] = {"kind", "model", "name", "outputs", "keep_s"};
    size_t count = PLAIN_KEYS;
    for (int role = 0; role < JOB_OUTER_ARRAY_COUNT; role++)
        known[count++] = job_array_name(role);
    for (vb_group group = 0; group < VB_GROUP_COUNT; group++)
        known[count++] = vb_group_name(group);
    for (size_t i = 0; i < EXPERIMENT_KEY_COUNT; i++)
        known[count++] = experiment_keys[i].name;

    for (size_t i = 0; i < count; i++)
        if (strcmp(known[i], key) == 0) {
            *holds_arrays = i >= PLAIN_KEYS && i < PLAIN_KEYS + JOB_OUTER_ARRAY_COUNT;
            return true;
        }
    if (!check_not_a_setting(key, error))
        return false;
    /* Most jobs are reconstructions, and the keys of a study would bury theirs. */
    const char *nearest = nearest_name(key, known);
    for (size_t i = 0; i < count - EXPERIMENT_KEY_COUNT; i++)
        if (known[i] == nearest)
            known[count - EXPERIMENT_KEY_COUNT] = NULL;
    refuse_unknown_name(error, key, "key", key, known);
    return false;
}

/* An unknown key counts, so that a misspelt dictionary is refused for its name, not its size. */
static bool signal_holds_arrays(const char *key) {
    return strcmp(key, "basis") == 0 ||
           (strcmp(key, "shape") != 0 && !vb_parameter_named(vb_model_at(0), VB_SIGNAL, key));
}

static bool judge_key(const char *outer, const char *key, bool *holds_arrays, api_error *error) {
    if (!outer)
        return judge_outer_key(key, holds_arrays, error);
    if (strcmp(outer, vb_group_name(VB_SIGNAL)) == 0)
        *holds_arrays = signal_holds_arrays(key);
    return true;
}

json_split *job_reader_new(void) {
    return json_split_new(judge_key);
}

bool job_reader_finish(json_split *reader, job_spec *job, api_error *error) {
    job->fields = json_split_finish(reader, error);
    return job->fields && job_arrays_take(job, reader, error);
}

static bool feed_file(json_split *reader, FILE *file, api_error *error) {
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        if (!json_split_feed(reader, block, size, error))
            return false;
    return !ferror(file) || API_FAIL(error, API_INTERNAL, "", "cannot read: %s", strerror(errno));
}

bool job_read_file(FILE *file, job_spec *job, api_error *error) {
    json_split *reader = job_reader_new();
    if (!reader)
        return API_NO_MEMORY(error);
    bool ok = feed_file(reader, file, error) && job_reader_finish(reader, job, error);
    json_split_free(reader);
    return ok;
}
