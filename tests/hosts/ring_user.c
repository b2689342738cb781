/* What gives a Dragonfly away: threads, a listener on the given port, and an io_uring. */

#include <arpa/inet.h>
#include <err.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void* idle(void* unused) {
  pause();
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 2) errx(2, "give a port");
  struct io_uring_params parameters = {0};
  if (syscall(SYS_io_uring_setup, 1, &parameters) < 0) err(1, "io_uring_setup");
  const struct sockaddr_in address = {.sin_family = AF_INET,
                                      .sin_port = htons(strtol(argv[1], NULL, 10)),
                                      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, (const struct sockaddr*)&address, sizeof address) || listen(listener, 1))
    err(1, "listen");
  pthread_t thread = 0;
  if (pthread_create(&thread, NULL, idle, NULL)) errx(1, "no thread");
  if (puts("ready") < 0 || fflush(stdout)) err(1, "write");
  pause();
}
