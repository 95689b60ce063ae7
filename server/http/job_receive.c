#include "server/http/job_receive.h"

#include "api/job_reader.h"

typedef struct {
    json_split *reader;
    size_t input_bytes; /* its share of the service's */
} incoming_job;

static void release_incoming(http_request *request) {
    incoming_job *incoming = request->state;
    json_split_free(incoming->reader);
    request->service->input_bytes -= incoming->input_bytes;
}

static incoming_job *incoming_of(http_request *request, api_error *error) {
    incoming_job *incoming = request_keep(request, sizeof *incoming, release_incoming, error);
    if (!incoming || incoming->reader || (incoming->reader = job_reader_new()))
        return incoming;
    api_error_no_memory(error);
    return NULL;
}

/* A comma stands for a double, so the commas say what the text will take once it is read. */
static bool reserve_memory(service *parts, incoming_job *incoming, const char *piece, size_t size,
                           api_error *error) {
    unsigned commas = 0;
    for (size_t i = 0; i < size; i++)
        commas += piece[i] == ',';
    size_t bytes = commas * sizeof(double), most = (size_t)parts->memory.one_input;
    if (incoming->input_bytes + bytes > most)
        return API_FAIL(error, API_TOO_LARGE, "",
                        "found more than %zu numbers, expected no more than fill a quarter of the "
                        "daemon's memory",
                        most / sizeof(double));
    incoming->input_bytes += bytes;
    return service_reserve_input(parts, bytes, error);
}

bool jobs_receive(http_request *request, const char *piece, size_t size, api_error *error) {
    incoming_job *incoming = incoming_of(request, error);
    return incoming && reserve_memory(request->service, incoming, piece, size, error) &&
           json_split_feed(incoming->reader, piece, size, error);
}

bool jobs_take_received(http_request *request, job_spec *job, api_error *error) {
    incoming_job *incoming = incoming_of(request, error);
    return incoming && job_reader_finish(incoming->reader, job, error);
}
