/* Containers that keep their elements in the order given. */
#include "cmd/engine/view/gnu/gnu.h"

void gnu_vector(struct view *view, struct value object)
{
    const struct value start = view_member(view, object, "_M_impl._M_start");
    view_vector(view, "std::vector", view_target(view, start), view_number(view, start),
                view_number_at(view, object, "_M_impl._M_finish"),
                view_number_at(view, object, "_M_impl._M_end_of_storage"));
}
