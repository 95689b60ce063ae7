#include "server/http/listener.h"

#include "api/whole_number.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool is_loopback_host(const char *host) {
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6);
    return strcasecmp(host, "localhost") == 0;
}

static bool refuse_address(const char *address, const char *reason, api_error *error) {
    return API_FAIL(error, API_UNAVAILABLE, "", "cannot listen on %s: %s", address, reason);
}

static bool resolve(const char *address, struct addrinfo **found, api_error *error) {
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address)
        return refuse_address(address, "expected HOST:PORT, such as 127.0.0.1:8080", error);
    int64_t port;
    if (!whole_number_read("port", colon + 1, 0, UINT16_MAX, &port, error))
        return false;
    int brackets = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
    int code = getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, found);
    return code == 0 || refuse_address(address, gai_strerror(code), error);
}

static bool bind_and_listen(const struct addrinfo *place, listener *opened) {
    opened->socket = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return opened->socket >= 0 &&
           setsockopt(opened->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(opened->socket, place->ai_addr, place->ai_addrlen) == 0 &&
           listen(opened->socket, SOMAXCONN) == 0;
}

static bool describe(listener *opened) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[64], port[8];
    if (getsockname(opened->socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    opened->loopback = is_loopback_host(host);
    snprintf(opened->address, sizeof opened->address,
             bound.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
    return true;
}

bool listener_open(const char *address, listener *opened, api_error *error) {
    struct addrinfo *found = NULL;
    if (!resolve(address, &found, error))
        return false;
    bool ok = bind_and_listen(found, opened) && describe(opened);
    if (!ok) {
        refuse_address(address,
                       errno == EADDRINUSE ? "the port is already in use; stop what has it, or "
                                             "pick another, such as --listen 127.0.0.1:8081"
                                           : strerror(errno),
                       error);
        listener_close(opened);
    }
    freeaddrinfo(found);
    return ok;
}

void listener_close(listener *opened) {
    if (opened->socket >= 0)
        close(opened->socket);
    opened->socket = -1;
}
