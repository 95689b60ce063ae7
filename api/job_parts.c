#include "api/job_parts.h"

#include "api/formats/json_writer.h"
#include "api/job_input.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static void write_fields(buffer *out, const json_t *fields) {
    char *sorted = json_dumps(fields, JSON_COMPACT | JSON_SORT_KEYS);
    out->failed |= !sorted;
    if (sorted)
        write_json(out, "fields", sorted, strlen(sorted));
    free(sorted);
}

/* Settings go by name, so a stored job outlives a change to the tables or the default model. */
static void write_model(buffer *out, const job_spec *job) {
    write_string(out, "model", job->kind == JOB_STUDY ? NULL : vb_model_name(job->settings.model));
}

static byte_span write_source(buffer *out, const job_spec *job, job_array role, bool by_id) {
    const array *values = &job->arrays[role];
    if (by_id) {
        write_string(out, job_array_name(role), job->uploads[role].id);
        return (byte_span){0};
    }
    if (values->values) {
        upload_description layout = upload_describe(values);
        write_json(out, job_array_name(role), layout.text, strlen(layout.text));
    }
    return (byte_span){values->values, array_doubles(values) * sizeof(double)};
}

bool job_to_parts(const job_spec *job, job_form form, buffer *header,
                  byte_span parts[JOB_PART_COUNT], api_error *error) {
    write_object_start(header, NULL);
    write_fields(header, job->fields);
    if (form == JOB_AS_STORED)
        write_model(header, job);
    for (job_array role = 0; role < JOB_ARRAY_COUNT; role++) {
        bool by_id = form == JOB_AS_STORED ? job_stores_by_id(job, role) : job->uploads[role].id[0];
        parts[1 + role] = write_source(header, job, role, by_id);
    }
    write_object_end(header);
    parts[0] = (byte_span){header->data, header->size};
    return !header->failed || API_NO_MEMORY(error);
}

/* The header fixes the size of every other part, so they need no marks between them. */
void job_fingerprint(const byte_span parts[JOB_PART_COUNT], char text[JOB_FINGERPRINT_SIZE]) {
    unsigned char hash[JOB_FINGERPRINT_SIZE / 2];
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof hash);
    for (int part = 0; part < JOB_PART_COUNT; part++)
        if (parts[part].size > 0)
            crypto_generichash_update(&state, parts[part].data, parts[part].size);
    crypto_generichash_final(&state, hash, sizeof hash);
    sodium_bin2hex(text, JOB_FINGERPRINT_SIZE, hash, sizeof hash);
}

static bool refuse_damage(api_error *error) {
    return API_FAIL(error, API_INTERNAL, "", "the stored job cannot be read");
}

static bool load_array(const part_source *source, int part, const json_t *layout, array *values,
                       api_error *error) {
    if (!upload_layout_of_tree(layout, values, error))
        return false;
    buffer bytes = {0};
    /* A sparse matrix with no entries has no bytes, yet is an array. */
    bool ok = source->read(source->context, part, &bytes, error) &&
              (buffer_reserve(&bytes, 0) || API_NO_MEMORY(error));
    values->values = (void *)bytes.data;
    return ok && (bytes.size == upload_bytes(values) || refuse_damage(error));
}

static bool load_from_header(const part_source *source, const json_t *header, job_spec *job,
                             api_error *error) {
    job->fields = json_incref(json_object_get(header, "fields"));
    if (json_object_set(job->fields, "model", json_object_get(header, "model")) != 0)
        return API_NO_MEMORY(error);
    for (job_array role = 0; role < JOB_ARRAY_COUNT; role++) {
        const json_t *entry = json_object_get(header, job_array_name(role));
        if (json_is_string(entry))
            snprintf(job->uploads[role].id, UPLOAD_ID_SIZE, "%s", json_string_value(entry));
        else if (entry && !load_array(source, 1 + role, entry, &job->arrays[role], error))
            return false;
    }
    return job_spec_validate(job, error);
}

bool job_from_parts(const part_source *source, job_spec *job, api_error *error) {
    buffer text = {0};
    bool ok = source->read(source->context, 0, &text, error);
    json_t *header = ok ? json_loadb(text.data, text.size, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    ok = ok && (header || refuse_damage(error)) && load_from_header(source, header, job, error);
    json_decref(header);
    buffer_free(&text);
    return ok;
}
