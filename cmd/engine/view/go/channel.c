/* Go's channels: a ring of the elements that were sent and not yet received (runtime/chan.go). */
#include <inttypes.h>

#include "cmd/engine/view/go/go.h"

static void give_elements(struct view *view, struct value header, uint64_t length)
{
    struct program *program = view->context->program;
    struct dynamic_type element;
    program->runtimes.language->find_dynamic_type(
        view->context, header.type, view_number_at(view, header, "elemtype"), &element);
    if (!element.type)
        return;
    const struct ring ring = {element.type, view_number_at(view, header, "buf"), view->capacity,
                              view_number_at(view, header, "recvx"), length};
    view_check(view, ring.head < ring.capacity, "its first element is outside its buffer");
    view_check_memory(view, ring.element, ring.address, ring.capacity);
    view_ring(view, ring);
}

/* The address tells which goroutines wait on the same one. They are not counted, since each of them
 * may show it. */
void go_channel(struct view *view, struct value channel)
{
    struct value header;
    if (!go_header(view, channel, &header))
        return;
    const uint64_t length = view_number_at(view, header, "qcount");
    const uint64_t capacity = view_number_at(view, header, "dataqsiz");
    const uint64_t closed = view_number_at(view, header, "closed");
    view_check(view, length <= capacity, "its length exceeds its capacity");
    view_check(view, closed <= 1, "it is neither open nor closed");
    view_heading(view, "%s 0x%" PRIx64, channel.type->name, header.address);
    view_heading_capacity(view, view->heading, length, capacity);
    view_heading(view, "%s%s%s%s", view->heading, closed ? ", closed" : "",
                 view_number_at(view, header, "recvq.first") ? ", receivers waiting" : "",
                 view_number_at(view, header, "sendq.first") ? ", senders waiting" : "");
    if (length && !view_failed(view))
        give_elements(view, header, length);
}
