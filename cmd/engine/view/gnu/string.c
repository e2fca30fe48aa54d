/* Strings. */
#include "cmd/engine/view/gnu/gnu.h"

void gnu_string(struct view *view, struct value object)
{
    const struct value data = view_member(view, object, "_M_dataplus._M_p");
    view_string(view, view_target(view, data), view_number(view, data),
                view_number_at(view, object, "_M_string_length"));
}

void gnu_string_view(struct view *view, struct value object)
{
    const struct value data = view_member(view, object, "_M_str");
    view_string(view, view_target(view, data), view_number(view, data),
                view_number_at(view, object, "_M_len"));
}
