#include "base/socket.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool socket_send(int socket, const void *bytes, size_t size) {
    for (ssize_t count; size; bytes = (const char *)bytes + count, size -= (size_t)count)
        if ((count = TEMP_FAILURE_RETRY(send(socket, bytes, size, MSG_NOSIGNAL))) <= 0)
            return false;
    return true;
}

bool socket_receive(int socket, void *bytes, size_t size) {
    for (ssize_t count; size; bytes = (char *)bytes + count, size -= (size_t)count)
        if ((count = TEMP_FAILURE_RETRY(read(socket, bytes, size))) <= 0)
            return false;
    return true;
}
