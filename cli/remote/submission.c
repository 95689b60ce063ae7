#include "cli/remote/submission.h"

#include "api/formats/npy_header.h"
#include "api/formats/npz.h"
#include "api/job_input.h"
#include "cli/terminal/interrupt.h"

#include <sodium.h>
#include <string.h>

/* Below this, writing and reading the text costs less than an upload's syncs. */
enum { MOST_INLINE_DOUBLES = 1 << 14 };

/* The expiry removes what a detached or killed command, or a lost answer, leaves behind. */
#define UPLOAD_PATH "/v1/arrays?keep_s=3600"

static bool send_file(remote *server, byte_span head, byte_span tail, char id[UPLOAD_ID_SIZE],
                      api_error *error) {
    json_t *stored = remote_call_json(
        server, &(remote_request){"POST", UPLOAD_PATH, .body = {head, tail}}, error);
    const char *given = json_string_value(json_object_get(stored, "id"));
    bool ok = stored && (remote_id_take(given, id, error) || remote_refuse_reply(server, error));
    json_decref(stored);
    return ok;
}

static bool upload_sparse(remote *server, const array *sparse, char id[UPLOAD_ID_SIZE],
                          api_error *error) {
    buffer archive = {0};
    FILE *memory = open_memstream(&archive.data, &archive.size);
    if (!memory)
        return API_NO_MEMORY(error);
    bool ok = npz_write_sparse(memory, sparse, error);
    if (fclose(memory) != 0 && ok)
        ok = API_NO_MEMORY(error);
    ok =
        ok && send_file(server, (byte_span){archive.data, archive.size}, (byte_span){0}, id, error);
    buffer_free(&archive);
    return ok;
}

static bool upload(remote *server, const array *values, char id[UPLOAD_ID_SIZE], api_error *error) {
    if (values->is_sparse)
        return upload_sparse(server, values, id, error);
    npy_header header = npy_header_of(values, NULL);
    return send_file(server, (byte_span){&header, sizeof header},
                     (byte_span){values->values, upload_bytes(values)}, id, error);
}

static bool read_part(void *context, int part, buffer *bytes, api_error *error) {
    const byte_span *parts = context;
    buffer_append(bytes, parts[part].data, parts[part].size);
    return !bytes->failed || API_NO_MEMORY(error);
}

/* With the ids of `uploads` in place of their values. */
static bool write_job(buffer *text, const job_spec *job, const job_uploads *uploads,
                      api_error *error) {
    job_spec view = *job;
    for (job_array role = 0; role < JOB_ARRAY_COUNT; role++)
        if (uploads->ids[role][0])
            memcpy(view.uploads[role].id, uploads->ids[role], UPLOAD_ID_SIZE);
    buffer header = {0};
    byte_span parts[JOB_PART_COUNT];
    bool ok = job_to_parts(&view, JOB_AS_SENT, &header, parts, error) &&
              job_input_write(text, &(part_source){read_part, parts}, error) &&
              (!text->failed || API_NO_MEMORY(error));
    buffer_free(&header);
    return ok;
}

/* It does not wait for the end, so that the id is known by the time Ctrl-C needs it. */
static bool send_job(remote *server, const job_spec *job, const job_uploads *uploads,
                     remote_job *submitted, api_error *error) {
    char key[JOB_ID_SIZE];
    if (sodium_init() < 0)
        return API_FAIL(error, API_UNAVAILABLE, "", "cannot start libsodium");
    random_id(key);
    buffer text = {0};
    bool ok = write_job(&text, job, uploads, error) && interrupt_check(error);
    remote_request request = {"POST", "/v1/jobs", {{text.data, text.size}}, .idempotency_key = key};
    ok = ok && remote_job_call(server, &request, submitted, error);
    buffer_free(&text);
    return ok;
}

bool submission_send(remote *server, const job_spec *job, job_uploads *uploads,
                     remote_job *submitted, api_error *error) {
    bool ok = true;
    for (job_array role = 0; ok && role < JOB_ARRAY_COUNT; role++)
        if (array_doubles(&job->arrays[role]) > MOST_INLINE_DOUBLES)
            ok = upload(server, &job->arrays[role], uploads->ids[role], error);
    if (ok && send_job(server, job, uploads, submitted, error))
        return true;
    interrupt_check(error);
    return false;
}

void submission_remove_uploads(remote *server, const job_uploads *uploads) {
    api_error ignored;
    for (job_array role = 0; role < JOB_ARRAY_COUNT; role++)
        if (uploads->ids[role][0])
            remote_delete(server, "arrays", uploads->ids[role], &ignored);
}
