/* The BPF object. Hooks are thin adapters from the kernel's tracepoints to runs/. The agent loads
 * either the socket hook or the system call one, and the others as its options need them. */
#include "hooks/arrivals.h"
#include "hooks/socket.h"
#include "hooks/system_call.h"
#include "hooks/tick.h"
#include "hooks/tls.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";
