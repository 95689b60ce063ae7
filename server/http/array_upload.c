#include "server/http/arrays.h"

#include "api/formats/formats.h"
#include "api/formats/npy.h"
#include "api/formats/streams.h"
#include "api/upload.h"
#include "api/whole_number.h"
#include "server/http/scratch_file.h"

#include <inttypes.h>
#include <math.h>
#include <microhttpd.h>
#include <string.h>
#include <sys/param.h>
#include <sys/statvfs.h>

enum { LONGEST_KEEP_S = 2000000000, SMALL_UPLOAD_BYTES = 16 << 20 };

typedef struct {
    FILE *file;
    uint64_t size, room;
} incoming_file;

static void remove_incoming(http_request *request) {
    const incoming_file *incoming = request->state;
    if (incoming->file)
        fclose(incoming->file);
}

/* Half of what is free, since the file and the array that it holds are on disk together. */
static uint64_t room_for_upload(const http_config *config) {
    struct statvfs disk;
    uint64_t room =
        statvfs(config->data_folder, &disk) == 0 ? disk.f_bavail * disk.f_frsize / 2 : UINT64_MAX;
    return config->max_disk_bytes > 0 ? MIN(room, config->max_disk_bytes) : room;
}

bool arrays_receive(http_request *request, const char *piece, size_t size, api_error *error) {
    const http_config *config = &request->service->config;
    incoming_file *incoming = request_keep(request, sizeof *incoming, remove_incoming, error);
    if (!incoming)
        return false;
    if (!incoming->file) {
        incoming->room = room_for_upload(config);
        if (!(incoming->file = scratch_file_open(config->data_folder, error)))
            return false;
    }
    incoming->size += size;
    uint64_t whole = MAX(incoming->size, request_body_size(request));
    if (whole > incoming->room)
        return API_FAIL(error, API_DISK_FULL, "",
                        "found a file of %" PRIu64
                        " bytes or more, but the disk has room for %" PRIu64,
                        whole, incoming->room);
    return fwrite(piece, 1, size, incoming->file) == size || scratch_file_refuse(error);
}

typedef struct {
    const http_request *request;
    array_record record;
} upload;

static size_t finite_bytes(const double *values, size_t size) {
    size_t count = 0;
    while (count < size / sizeof *values && isfinite(values[count]))
        count++;
    return count * sizeof *values;
}

static bool store_piece(const array *layout, size_t offset, const void *bytes, size_t size,
                        void *context, api_error *error) {
    upload *current = context;
    job_store *store = current->request->service->store;
    array_record *record = &current->record;
    if (offset == 0) {
        *record = (array_record){.layout = *layout, .size = (int64_t)upload_bytes(layout)};
        record->layout.values = NULL;
        random_id(record->id);
        if (!store_begin_array(store, current->request->owner, record, error))
            return false;
    }
    if (record->finite_bytes == (int64_t)offset)
        record->finite_bytes += (int64_t)finite_bytes(bytes, size);
    return store_write_array(store, record, (int64_t)offset, (byte_span){bytes, size}, error);
}

/* Its size is not known beforehand, so it takes room for the most that it may be. */
static bool store_whole(upload *current, FILE *file, const read_options *options,
                        api_error *error) {
    service *parts = current->request->service;
    array values = {0};
    bool ok = service_reserve_input(parts, options->max_bytes, error) &&
              format_read(stream_path_of(file).text, options, &values, error) &&
              store_piece(&values, 0, values.values, upload_bytes(&values), current, error);
    array_free(&values);
    parts->input_bytes -= options->max_bytes;
    return ok;
}

/* A large .npy file is not in memory whole, so in a cluster only the workers' memory limits it. */
static bool store_file(upload *current, FILE *file, size_t max_bytes, api_error *error) {
    const service *parts = current->request->service;
    read_options options = {.place = "upload",
                            .variable = request_query(current->request, "variable"),
                            .max_bytes = max_bytes};
    if (options.variable || !npy_comes_in_pieces(file))
        return store_whole(current, file, &options, error);
    if (store_is_shared(parts->store) && max_bytes == (size_t)parts->memory.one_input)
        options.max_bytes = SIZE_MAX;
    return npy_read_pieces(file, &options, store_piece, current, error);
}

static bool check_body(const http_request *request, api_error *error) {
    const incoming_file *incoming = request->state;
    const char *type = request_header(request, "Content-Type");
    if (!incoming)
        return API_FAIL(error, API_INVALID, "", "found an empty body, expected a file");
    if (type && strcasestr(type, "multipart/"))
        return API_FAIL(error, API_INVALID, "Content-Type",
                        "found a form, expected the file alone as the body, as "
                        "curl --data-binary @FILE sends it");
    return fflush(incoming->file) == 0 || scratch_file_refuse(error);
}

static bool accept_upload(http_request *request, size_t max_bytes, api_error *error) {
    job_store *store = request->service->store;
    const char *keep_text = request_query(request, "keep_s");
    int64_t keep_s = 0;
    upload current = {.request = request};
    const array_record *record = &current.record;
    bool ok =
        (!keep_text || whole_number_read("keep_s", keep_text, 1, LONGEST_KEEP_S, &keep_s, error)) &&
        check_body(request, error) &&
        store_file(&current, ((incoming_file *)request->state)->file, max_bytes, error) &&
        store_publish_array(store, record, keep_s, error);
    if (!ok && record->sequence)
        store_discard_array(store, record);
    if (!ok)
        return false;
    request_drop_state(request);
    memcpy(request->id, record->id, sizeof record->id);
    request->reply.status = MHD_HTTP_CREATED;
    snprintf(request->reply.location, sizeof request->reply.location, "/v1/arrays/%s", record->id);
    arrays_write(&request->reply.body, record);
    return true;
}

static bool accept_large_upload(http_request *request, api_error *error) {
    return accept_upload(request, (size_t)request->service->memory.one_input, error);
}

/* Only reading a compressed file tells its size, so one that may be small is tried as such. */
bool arrays_upload(http_request *request, api_error *error) {
    const incoming_file *incoming = request->state;
    const memory_shares *memory = &request->service->memory;
    /* Two of them fit beside a large one, and leave a third for small jobs. */
    size_t most = (size_t)fmin(SMALL_UPLOAD_BYTES, (memory->all_inputs - memory->one_input) / 3);
    if (!incoming || incoming->size <= most) {
        bool ok = accept_upload(request, most, error);
        if (ok || error->status != API_TOO_LARGE)
            return ok;
    }
    request_go_on(request, accept_large_upload, LANE_LARGE_UPLOADS);
    return true;
}
