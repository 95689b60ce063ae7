#include "api/formats/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

bool stream_refuse_write(api_error *error) {
    if (errno == ENOMEM)
        return API_NO_MEMORY(error);
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return API_FAIL(error, full ? API_DISK_FULL : API_INTERNAL, "", "cannot write: %s",
                    strerror(errno));
}

static FILE *stream_of(int descriptor) {
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

FILE *stream_temporary(void) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/vbrecon-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return stream_of(descriptor);
}

FILE *stream_in_memory(void) {
    return stream_of(memfd_create("vbrecon", MFD_CLOEXEC));
}

bool stream_is_rewritable(FILE *file) {
    struct stat about;
    int descriptor = fileno(file);
    return descriptor >= 0 && fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) &&
           !(fcntl(descriptor, F_GETFL) & O_APPEND) && ftello(file) == 0;
}

bool stream_copy(FILE *from, FILE *to, size_t most, api_error *error) {
    char block[1 << 14];
    for (size_t size; (size = fread(block, 1, MIN(most, sizeof block), from)) > 0; most -= size)
        if (fwrite(block, 1, size, to) != size)
            return stream_refuse_write(error);
    return !ferror(from) || API_FAIL(error, API_INTERNAL, "", "cannot read: %s", strerror(errno));
}

stream_path stream_path_of(FILE *file) {
    stream_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fileno(file));
    return path;
}

bool starts_with(const char *start, size_t size, const char *prefix) {
    return size >= strlen(prefix) && memcmp(start, prefix, strlen(prefix)) == 0;
}
