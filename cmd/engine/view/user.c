/* The view that one of the user's printers gives. */
#include "cmd/engine/value/held.h"
#include "cmd/engine/view/view.h"

struct user_view {
    const struct user_printers *printers;
    void *printer;
    struct view_piece heading, key, child; /* the last two are of the child that was given last */
};

static void piece_deinit(struct view_piece *piece)
{
    buffer_deinit(&piece->label);
    buffer_deinit(&piece->text);
    value_release(piece->value);
    *piece = (struct view_piece){0};
}

/* False at the end, and for a failure, which becomes the view's. */
static bool take_piece(struct view *view, struct view_piece *piece, struct value *value,
                       struct view_form *form)
{
    const struct program *origin = piece->value ? piece->value->value.origin : NULL;
    if (piece->kind == SHOWS_ERROR)
        view->problem = buffer_text(&piece->text);
    else if (origin && origin->target != view->context->program->target)
        view->problem = "its printer gave a value of another core or process";
    if (view->problem || piece->kind == SHOWS_NOTHING)
        return false;
    *form = (struct view_form){piece->kind == SHOWS_TEXT, piece->kind == SHOWS_STRING,
                               .length = piece->length};
    *value = piece->value ? held_in_frame(piece->value, (struct frame_id){0})
                          : value_of_bytes(&unknown_type, buffer_span(&piece->text));
    if (form->is_string)
        *value = value_at(type_strip(value->type)->target, (uint64_t)value_bits(value));
    return true;
}

static bool next_from_user(struct view *view, struct view_child *out)
{
    struct user_view *user = view->state;
    piece_deinit(&user->key);
    piece_deinit(&user->child);
    if (view->kind == VIEW_MAP) {
        user->printers->next_child(user->printer, &user->key);
        if (!take_piece(view, &user->key, &out->key, &out->key_form))
            return false;
    }
    user->printers->next_child(user->printer, &user->child);
    out->label = buffer_text(&user->child.label);
    if (view->kind == VIEW_MAP && user->child.kind == SHOWS_NOTHING)
        user->child.kind = SHOWS_TEXT; /* a last key without a value is still shown */
    return take_piece(view, &user->child, &out->value, &out->form);
}

static void *open_printer(struct frame_context *context, const struct format_options *options,
                          struct value value)
{
    if (value.error || program_is_cancelled(context->program) ||
        (!value.is_lazy && (value_is_absent(&value) || value.is_unavailable)))
        return NULL;
    AUTO_VALUE *held = held_create(context->program, (struct frame_id){0}, value);
    return options->printers->open(held, options);
}

bool user_has_view(struct frame_context *context, const struct format_options *options,
                   struct value value)
{
    void *printer = open_printer(context, options, value);
    if (printer)
        options->printers->close(printer);
    return printer != NULL;
}

bool user_view_open(struct frame_context *context, const struct format_options *options,
                    struct value value, struct view *out)
{
    void *printer = open_printer(context, options, value);
    if (!printer)
        return false;
    struct user_view *user = allocate_zeroed(1, sizeof *user);
    *user = (struct user_view){options->printers, .printer = printer};
    const enum view_hint hint = user->printers->hint(printer);
    *out = (struct view){hint == HINT_MAP     ? VIEW_MAP
                         : hint == HINT_ARRAY ? VIEW_SEQUENCE
                                              : VIEW_FIELDS,
                         .context = context,
                         .length = UINT64_MAX,
                         .inner = {.type = &unknown_type},
                         .is_users = true,
                         .next = next_from_user,
                         .state = user};
    user->printers->heading(printer, &user->heading);
    out->shows_inner = take_piece(out, &user->heading, &out->inner, &out->inner_form);
    out->heading = out->shows_inner ? "" : NULL;
    out->inner_form.is_quoted = hint == HINT_STRING;
    return true;
}

void user_view_close(struct view *view)
{
    struct user_view *user = view->state;
    piece_deinit(&user->heading);
    piece_deinit(&user->key);
    piece_deinit(&user->child);
    user->printers->close(user->printer);
    free(user);
}

bool user_view_is_container(const struct view *view)
{
    const struct user_view *user = view->state;
    return user->printers->is_container(user->printer);
}

void user_view_pause(struct view *view)
{
    const struct user_view *user = view->state;
    user->printers->pause(user->printer);
}

void user_view_resume(struct view *view, const struct format_options *options)
{
    const struct user_view *user = view->state;
    user->printers->resume(user->printer, options);
}
