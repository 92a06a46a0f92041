// Moves whole blocks of bytes between a command and its workers. Each call is false once the other
// side has gone.
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool socket_send(int socket, const void *bytes, size_t size);
bool socket_receive(int socket, void *bytes, size_t size);
