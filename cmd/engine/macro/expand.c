#include "cmd/engine/macro/expand.h"

#include "cmd/engine/macro/token.h"
#include "dwarf/macro/macro_table.h"

#define AUTO_TOKENS CLEANUP(tokens_deinit) token_array

struct expander {
    macro_finder *find;
    void *context;
    struct error *error;
    struct arena arena;                  /* for the texts that # and ## make */
    struct span active[MAX_MACRO_DEPTH]; /* the macros whose replacements are being read */
    size_t active_count;
    int depth;   /* of arguments within arguments */
    size_t size; /* of all the tokens that have been made or moved */
    bool has_failed;
};

struct argument {
    struct span parameter;
    token_array written, expanded;
    bool is_expanded;
};

struct invocation {
    struct macro macro;
    ARRAY(struct argument) arguments;
    struct map numbers; /* of those, from 1, by the hashes of their parameters */
    bool is_variadic;   /* then the last argument has all that remain */
};

static void expand(struct expander *expander, const token_array *tokens, token_array *out);

static void tokens_deinit(token_array *tokens)
{
    array_deinit(tokens);
}

#define fail(expander, ...)                                                                        \
    ((expander)->has_failed =                                                                      \
         (expander)->has_failed || !error_format((expander)->error, __VA_ARGS__))

struct macro macro_of_text(const char *text)
{
    struct macro macro = {.name = macro_name(text)};
    const char *at = text + macro.name.size;
    if (*at == '(') {
        macro.has_parameters = true;
        macro.parameters = (struct span){(const uint8_t *)at + 1, strcspn(at + 1, ")")};
        at += 1 + macro.parameters.size;
        at += *at == ')';
    }
    macro.body = at + (*at == ' ');
    return macro;
}

static bool spend(struct expander *expander, size_t size)
{
    expander->size += MAX(size, 1);
    if (expander->size > MAX_EXPANSION_SIZE)
        fail(expander, ERROR_LIMIT, "Expanding the macros takes more than the limit of %d bytes.",
             MAX_EXPANSION_SIZE);
    return !expander->has_failed;
}

static void add(struct expander *expander, struct token token, token_array *out)
{
    if (spend(expander, token.text.size))
        array_push(out, token);
}

static void add_all(struct expander *expander, const token_array *tokens, token_array *out)
{
    array_each (token, tokens)
        add(expander, *token, out);
}

static void add_text(struct expander *expander, const char *text, token_array *out)
{
    while (*text && !expander->has_failed) {
        const struct token token = token_at(text);
        if (token.kind == TOKEN_OPEN_STRING)
            fail(expander, ERROR_EXPRESSION, "Unterminated string in expression.");
        add(expander, token, out);
        text += token.text.size;
    }
}

static void trim_end(token_array *tokens)
{
    while (tokens->count && array_last(tokens)->kind == TOKEN_SPACE)
        tokens->count--;
}

/* `unread` has the next token last. A name is never replaced once it has been met within its own
 * replacement (6.10.3.4). */
static struct token take(struct expander *expander, token_array *unread)
{
    struct token token = unread->items[--unread->count];
    expander->active_count -= token.kind == TOKEN_END_OF_MACRO;
    for (size_t i = 0; token.kind == TOKEN_NAME && i < expander->active_count; i++)
        if (span_equal(expander->active[i], token.text))
            token.kind = TOKEN_OTHER;
    return token;
}

static bool take_opening(struct expander *expander, token_array *unread)
{
    size_t count = unread->count;
    while (count && (unread->items[count - 1].kind == TOKEN_SPACE ||
                     unread->items[count - 1].kind == TOKEN_END_OF_MACRO))
        count--;
    if (!count || !token_is(unread->items[count - 1], "("))
        return false;
    while (unread->count >= count)
        take(expander, unread);
    return true;
}

static void list_parameters(struct invocation *call)
{
    for (struct span rest = call->macro.parameters; rest.size;) {
        const uint8_t *comma = memchr(rest.data, ',', rest.size);
        struct span name = {rest.data, comma ? (size_t)(comma - rest.data) : rest.size};
        rest = span_slice(rest, name.size + 1, UINT64_MAX);
        call->is_variadic = name.size >= 3 && name.data[name.size - 1] == '.';
        if (call->is_variadic)
            name =
                name.size == 3 ? span_of_string("__VA_ARGS__") : span_slice(name, 0, name.size - 3);
        array_push(&call->arguments, (struct argument){.parameter = name});
        map_put_number(&call->numbers, hash_bytes(name), call->arguments.count);
    }
}

static void take_arguments(struct expander *expander, token_array *unread, struct invocation *call)
{
    const size_t wanted = call->arguments.count;
    const struct span name = call->macro.name;
    size_t given = 1, nesting = 0;
    bool has_any = false, is_closed = false;
    while (unread->count && !is_closed) {
        const struct token token = take(expander, unread);
        token_array *argument = given <= wanted ? &call->arguments.items[given - 1].written : NULL;
        const bool is_blank = token.kind == TOKEN_SPACE || token.kind == TOKEN_END_OF_MACRO;
        is_closed = !nesting && token_is(token, ")");
        has_any |= !is_blank && !is_closed;
        if (!nesting && token_is(token, ",") && !(call->is_variadic && given == wanted))
            given++;
        else if (argument && !is_closed && token.text.size && (argument->count || !is_blank))
            add(expander, token, argument);
        nesting += token_is(token, "(");
        nesting -= token_is(token, ")") && !is_closed;
    }
    array_each (argument, &call->arguments)
        trim_end(&argument->written);
    if (!is_closed)
        fail(expander, ERROR_EXPRESSION, "Malformed argument list for macro `%.*s'.",
             (int)name.size, name.data);
    else if (wanted ? given != wanted && given + call->is_variadic != wanted : has_any)
        fail(expander, ERROR_EXPRESSION,
             "Wrong number of arguments to macro `%.*s' (expected %s%zu, got %zu).", (int)name.size,
             name.data, call->is_variadic ? "at least " : "", wanted - call->is_variadic, given);
}

static struct argument *argument_for(const struct invocation *call, struct token token)
{
    const uint64_t number = map_get(&call->numbers, hash_bytes(token.text)).number;
    struct argument *found = number ? &call->arguments.items[number - 1] : NULL;
    return found && span_equal(found->parameter, token.text) ? found : NULL;
}

static const token_array *expanded(struct expander *expander, struct argument *argument)
{
    if (!argument->is_expanded)
        expand(expander, &argument->written, &argument->expanded);
    argument->is_expanded = true;
    return &argument->expanded;
}

static void add_quoted(struct expander *expander, const token_array *tokens, token_array *out)
{
    AUTO_BUFFER text = {0};
    buffer_byte(&text, '"');
    array_each (token, tokens) {
        if (token->kind == TOKEN_SPACE && (token == tokens->items || token[-1].kind != TOKEN_SPACE))
            buffer_byte(&text, ' ');
        for (size_t i = 0; token->kind != TOKEN_SPACE && i < token->text.size; i++) {
            const uint8_t byte = token->text.data[i];
            if (token->kind == TOKEN_QUOTED && (byte == '"' || byte == '\\'))
                buffer_byte(&text, '\\');
            buffer_byte(&text, byte);
        }
    }
    buffer_byte(&text, '"');
    add_text(expander, arena_text(&expander->arena, buffer_span(&text)), out);
}

/* Joins the first of the tokens to the last that `out` has. */
static void paste(struct expander *expander, const token_array *tokens, token_array *out)
{
    const struct span left = out->items[--out->count].text, right = tokens->items[0].text;
    add_text(expander,
             arena_format(&expander->arena, "%.*s%.*s", (int)left.size, left.data, (int)right.size,
                          right.data),
             out);
    for (size_t i = 1; i < tokens->count; i++)
        add(expander, tokens->items[i], out);
}

/* The place of the first token from `at` on that is no space; or the count. */
static size_t next_solid(const token_array *tokens, size_t at)
{
    while (at < tokens->count && tokens->items[at].kind == TOKEN_SPACE)
        at++;
    return at;
}

static bool is_next(const token_array *tokens, size_t at, const char *text)
{
    at = next_solid(tokens, at);
    return at < tokens->count && token_is(tokens->items[at], text);
}

/* The body, with each __VA_OPT__(...) kept or dropped. */
static void read_body(struct expander *expander, struct invocation *call, token_array *out)
{
    AUTO_TOKENS all = {0};
    add_text(expander, call->macro.body, &all);
    size_t nesting = 0;
    bool keeps = true;
    for (size_t i = 0; i < all.count; i++) {
        const struct token token = all.items[i];
        if (call->is_variadic && token_is(token, "__VA_OPT__")) {
            if (nesting || !is_next(&all, i + 1, "("))
                fail(expander, ERROR_EXPRESSION,
                     nesting ? "__VA_OPT__ cannot appear inside __VA_OPT__"
                             : "__VA_OPT__ must be followed by an open parenthesis");
            const token_array *rest = expanded(expander, array_last(&call->arguments));
            keeps = next_solid(rest, 0) < rest->count;
            i = next_solid(&all, i + 1);
            nesting = 1;
            trim_end(out);
        } else if (token_is(token, "__VA_OPT__")) {
            fail(expander, ERROR_EXPRESSION, "__VA_OPT__ is only valid in a variadic macro");
        } else if (nesting && token_is(token, ")") && !--nesting) {
            keeps = true;
            trim_end(out);
        } else {
            nesting += nesting && token_is(token, "(");
            if (keeps)
                add(expander, token, out);
        }
    }
    if (nesting)
        fail(expander, ERROR_EXPRESSION, "Unmatched __VA_OPT__, probably some outdated syntax");
}

/* What the body's token at `*at` stands for; with a #, the next one too. */
static void add_operand(struct expander *expander, struct invocation *call, const token_array *body,
                        size_t *at, bool is_pasted, token_array *out)
{
    const struct token token = body->items[*at];
    struct argument *argument = argument_for(call, token);
    if (call->macro.has_parameters && token_is(token, "#")) {
        *at = next_solid(body, *at + 1);
        argument = *at < body->count ? argument_for(call, body->items[*at]) : NULL;
        if (argument)
            add_quoted(expander, &argument->written, out);
        else
            fail(expander, ERROR_EXPRESSION,
                 "Argument to stringification operator must be macro parameter name.");
    } else if (argument) {
        is_pasted = is_pasted || is_next(body, *at + 1, "##");
        add_all(expander, is_pasted ? &argument->written : expanded(expander, argument), out);
    } else {
        add(expander, token, out);
    }
}

static void substitute(struct expander *expander, struct invocation *call, token_array *out)
{
    AUTO_TOKENS body = {0};
    AUTO_TOKENS operand = {0};
    read_body(expander, call, &body);
    bool has_left = false; /* the operand before a ## is not empty */
    for (size_t at = 0; at < body.count && !expander->has_failed; at++) {
        if (body.items[at].kind == TOKEN_SPACE && is_next(&body, at, "##"))
            at = next_solid(&body, at);
        const bool is_pasted = token_is(body.items[at], "##");
        at = is_pasted ? next_solid(&body, at + 1) : at;
        if (at == body.count) {
            fail(expander, ERROR_EXPRESSION, "Splicing operator at end of macro");
            break;
        }
        /* GNU C: ", ## __VA_ARGS__" joins nothing, and drops the comma if nothing follows. */
        const bool is_comma = is_pasted && has_left && token_is(*array_last(out), ",") &&
                              call->is_variadic &&
                              argument_for(call, body.items[at]) == array_last(&call->arguments);
        operand.count = 0;
        add_operand(expander, call, &body, &at, is_pasted, &operand);
        if (is_comma && !operand.count)
            out->count--;
        else if (is_pasted && has_left && operand.count && !is_comma)
            paste(expander, &operand, out);
        else
            add_all(expander, &operand, out);
        has_left = out->count && (operand.count || (is_pasted && has_left && !is_comma));
    }
}

static void put_back(const token_array *tokens, token_array *unread)
{
    for (size_t i = tokens->count; i > 0; i--)
        array_push(unread, tokens->items[i - 1]);
}

static void fail_too_deep(struct expander *expander)
{
    fail(expander, ERROR_LIMIT, "The macros are nested deeper than the limit of %d.",
         MAX_MACRO_DEPTH);
}

/* Puts a macro's replacement before the unread tokens. False if the name invokes none. */
static bool replace(struct expander *expander, struct span name, token_array *unread)
{
    const char *definition = NULL;
    expander->has_failed = !expander->find(expander->context, name, &definition, expander->error);
    if (!definition || !spend(expander, strlen(definition)))
        return false;
    struct invocation call = {.macro = macro_of_text(definition)};
    if (call.macro.has_parameters && !take_opening(expander, unread))
        return false;
    list_parameters(&call);
    if (call.macro.has_parameters)
        take_arguments(expander, unread, &call);
    AUTO_TOKENS replacement = {0};
    substitute(expander, &call, &replacement);
    if (expander->active_count == MAX_MACRO_DEPTH)
        fail_too_deep(expander);
    if (!expander->has_failed) {
        expander->active[expander->active_count++] = name;
        array_push(unread, (struct token){.kind = TOKEN_END_OF_MACRO});
        put_back(&replacement, unread);
    }
    array_each (argument, &call.arguments) {
        array_deinit(&argument->written);
        array_deinit(&argument->expanded);
    }
    array_deinit(&call.arguments);
    map_deinit(&call.numbers);
    return true;
}

static void expand(struct expander *expander, const token_array *tokens, token_array *out)
{
    AUTO_TOKENS unread = {0};
    put_back(tokens, &unread);
    if (++expander->depth > MAX_MACRO_DEPTH)
        fail_too_deep(expander);
    while (unread.count && !expander->has_failed) {
        const struct token token = take(expander, &unread);
        if (token.kind != TOKEN_END_OF_MACRO &&
            (token.kind != TOKEN_NAME || !replace(expander, token.text, &unread)))
            add(expander, token, out);
    }
    expander->depth--;
}

bool expand_macros(const char *text, macro_finder *find, void *context, struct buffer *out,
                   struct error *error)
{
    struct expander expander = {.find = find, .context = context, .error = error};
    AUTO_TOKENS written = {0};
    AUTO_TOKENS result = {0};
    add_text(&expander, text, &written);
    expand(&expander, &written, &result);
    if (!expander.has_failed)
        tokens_write(&result, out);
    arena_deinit(&expander.arena);
    return !expander.has_failed;
}
