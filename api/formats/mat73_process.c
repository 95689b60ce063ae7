#include "api/formats/mat73_process.h"

#include "api/formats/mat73.h"
#include "api/formats/mat_unpack.h"
#include "api/formats/sparse.h"
#include "api/formats/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_NAME "vbrecon-mat73-reader"
enum { NAME, PLACE, MAX_BYTES, VARIABLE, ARGUMENT_COUNT };

/* What the child writes. The values follow if it is ok. */
typedef struct {
    bool ok;
    array layout;
    api_error error;
} answer;

/* Runs before main, so that any program with these readers can be the child. Forking alone would
 * not do, as OpenBLAS then frees buffers that other threads are using. */
__attribute__((constructor)) static void act_as_child(int argc, char **argv) {
    enum { SPARE_SECONDS = 10, BYTES_PER_SECOND = 1 << 24 };
    if (argc <= MAX_BYTES || strcmp(argv[NAME], CHILD_NAME) != 0)
        return;
    read_options options = {argv[PLACE], argv[VARIABLE],
                            .max_bytes = strtoull(argv[MAX_BYTES], NULL, 10)};
    rlim_t seconds = SPARE_SECONDS + options.max_bytes / BYTES_PER_SECOND;
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    answer reply = {0};
    reply.ok = mat73_read(stream_path_of(stdin).text, &options, &reply.layout, &reply.error);
    fwrite(&reply, sizeof reply, 1, stdout);
    if (reply.ok)
        fwrite(reply.layout.values, sizeof(double), array_doubles(&reply.layout), stdout);
    _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool start_child(FILE *file, int output, const read_options *options, pid_t *child) {
    char max_bytes[24];
    snprintf(max_bytes, sizeof max_bytes, "%zu", options->max_bytes);
    char *arguments[ARGUMENT_COUNT + 1] = {CHILD_NAME, (char *)options->place, max_bytes,
                                           (char *)options->variable};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    bool ok =
        posix_spawn_file_actions_adddup2(&actions, fileno(file), STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1) == 0 &&
        posix_spawn(child, "/proc/self/exe", &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return ok;
}

static bool read_fully(int input, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = read(input, (char *)bytes + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? got : 0;
    }
    return true;
}

/* The child's memory may have been corrupted, so its answer is checked as a file would be. */
static bool allocate_like(const array *layout, const read_options *options, array *values,
                          api_error *error) {
    if (layout->is_sparse)
        return sparse_allocate(values, layout->shape[0], layout->shape[1], layout->entries,
                               layout->is_complex, options, error);
    *values = *layout;
    values->values = NULL;
    return read_check_rank(values->rank, options, error) && read_allocate(values, options, error);
}

static bool receive(int input, const read_options *options, array *values, api_error *error) {
    answer reply;
    if (!read_fully(input, &reply, sizeof reply))
        return MAT_DAMAGED(error, options);
    if (!reply.ok)
        return API_FAIL(error, reply.error.status, options->place, "%.*s",
                        (int)sizeof reply.error.detail, reply.error.detail);
    return allocate_like(&reply.layout, options, values, error) &&
           (read_fully(input, values->values, array_doubles(values) * sizeof(double)) ||
            MAT_DAMAGED(error, options)) &&
           (!values->is_sparse || sparse_check_places(values, options, error));
}

static bool refuse_start(const read_options *options, api_error *error) {
    return READ_FAIL(error, API_UNAVAILABLE, options, "cannot start a process to read it");
}

bool mat73_read_apart(FILE *file, const read_options *options, array *values, api_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return refuse_start(options, error);
    pid_t child;
    bool started = start_child(file, ends[1], options, &child);
    close(ends[1]);
    bool ok = started ? receive(ends[0], options, values, error) : refuse_start(options, error);
    close(ends[0]); /* which ends a child that is still writing */
    if (started)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return ok;
}
