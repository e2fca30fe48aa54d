/* A system call that a seccomp filter refused. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/recognisers.h"
#include "core/base/library.h"

enum { SECCOMP_CODE = 1 }; /* SYS_SECCOMP, of asm-generic/siginfo.h */

/* libseccomp's tokens for architectures are the kernel's AUDIT_ARCH values. The caller frees the
 * name, which is NULL if it is not known. */
static char *system_call_name(const struct signal_info *signal)
{
    static const char *const names[] = {"seccomp_syscall_resolve_num_arch", NULL};
    static struct library library = {SONAME_seccomp, .names = names};
    const struct {
        char *(*resolve)(uint32_t arch, int number);
    } *libseccomp = library_functions(&library);
    /* It takes 0 for this machine's architecture, and has negative numbers of its own. */
    return libseccomp && signal->audit_arch && signal->system_call >= 0
               ? libseccomp->resolve(signal->audit_arch, signal->system_call)
               : NULL;
}

bool recognise_refused_call(const struct crash_facts *facts, struct finding *out)
{
    const struct signal_info *signal = &facts->signal;
    if (signal->number != SIGSYS || !signal->has_code || signal->code != SECCOMP_CODE)
        return false;
    char *name = system_call_name(signal);
    conclude(out, CAUSE_SECCOMP, "seccomp refused system call %" PRId32 "%s%s", signal->system_call,
             name ? ", " : "", name ?: "");
    free(name);
    return true;
}
