#include "server/http/jobs.h"

#include "api/formats/formats.h"
#include "api/result_export.h"
#include "server/http/accept.h"
#include "server/http/result_pieces.h"
#include "server/http/scratch_file.h"

#include <string.h>

enum { PIECE_BYTES = 1 << 20 };

static void remove_export(http_request *request) {
    FILE **file = request->state;
    if (*file)
        fclose(*file);
}

static bool produce_piece(http_request *request, api_error *error) {
    FILE *file = *(FILE **)request->state;
    char *room = buffer_reserve(&request->reply.body, PIECE_BYTES);
    if (!room)
        return API_NO_MEMORY(error);
    buffer_commit(&request->reply.body, fread(room, 1, PIECE_BYTES, file));
    request->reply.ended = feof(file);
    return !ferror(file) || API_FAIL(error, API_UNAVAILABLE, "", "cannot read a temporary file");
}

static bool write_export(http_request *request, const file_format *format, FILE *file,
                         api_error *error) {
    buffer document = {0};
    bool ok = result_read_whole(request, &document, error) &&
              result_export(&document, format->name, request_query(request, "field"), file, error);
    buffer_free(&document);
    if (!ok)
        return false;
    if (fseeko(file, 0, SEEK_END) != 0)
        return scratch_file_refuse(error);
    request->reply.size = ftello(file);
    return fseeko(file, 0, SEEK_SET) == 0 || scratch_file_refuse(error);
}

static bool reply_with_export(http_request *request, api_error *error) {
    const file_format *format = accept_choose(request, NULL, error);
    FILE **file = format ? request_keep(request, sizeof(FILE *), remove_export, error) : NULL;
    if (!file || !(*file = scratch_file_open(request->service->config.data_folder, error)) ||
        !write_export(request, format, *file, error))
        return false;
    reply_as_file(request, format, produce_piece);
    return true;
}

bool jobs_show_result(http_request *request, api_error *error) {
    const file_format *format = accept_choose(request, NULL, error);
    job_record record;
    if (!format || !jobs_look(request, &record, error))
        return false;
    if (jobs_wait(request, &record))
        return true;
    if (record.status == JOB_FAILED)
        return API_FAIL(error, API_CONFLICT, "", "job %s has no result, as it failed: %s",
                        record.id, record.error.detail);
    if (record.status != JOB_SUCCEEDED)
        return API_FAIL(error, API_CONFLICT, "", "job %s has no result: its status is %s",
                        record.id, job_status_names[record.status]);
    if (strcmp(format->name, "json") == 0)
        return result_reply(request, NULL, error);
    request_go_on(request, reply_with_export, LANE_FILES);
    return true;
}
