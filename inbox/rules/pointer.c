#include "inbox/rules/pointer.h"

#include "common/rules/event_json.h"

#include <yajl/yajl_parse.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define IN_OBJECT (-1)

struct pointer *pointer_parse(const char *text, GError **error)
{
    if (*text != '/') {
        error_report(error, ERROR_INVALID, "must be a JSON pointer, such as /data/id");
        return NULL;
    }
    size_t size = strlen(text) + 1;
    g_autofree struct pointer *pointer = g_malloc0(sizeof *pointer + 2 * size);
    pointer->text = memcpy(pointer->storage, text, size);
    char *out = pointer->storage + size;
    for (; *text; text++, out++) {
        if (*text == '/' && pointer->depth == POINTER_MAX_DEPTH) {
            error_report(error, ERROR_INVALID, "has more than %d steps", POINTER_MAX_DEPTH);
            return NULL;
        }
        if (*text == '~' && text[1] != '0' && text[1] != '1') {
            error_report(error, ERROR_INVALID, "must write ~ as ~0");
            return NULL;
        }
        if (*text == '/')
            pointer->steps[pointer->depth++] = out + 1;
        else if (*text == '~')
            *out = *++text == '0' ? '~' : '/';
        else
            *out = *text;
    }
    return g_steal_pointer(&pointer);
}

struct scan {
    struct pointer_target *targets;
    size_t count;
    size_t depth;                           /* open objects and arrays */
    long next_index[POINTER_MAX_DEPTH + 1]; /* by depth; IN_OBJECT for an object */
};

/* Whether a target's pointer leads into the object or array that is being read. */
static bool leads_here(const struct scan *scan, const struct pointer_target *target)
{
    return target->pointer && target->matched + 1 >= scan->depth &&
           target->pointer->depth >= scan->depth;
}

/* An absent `step` stands for the next index of the array. */
static void step_into(struct scan *scan, struct span step)
{
    char index[24];
    for (struct pointer_target *each = scan->targets; each < scan->targets + scan->count; each++) {
        if (!leads_here(scan, each))
            continue;
        if (!step.data)
            step = span_of(index,
                           g_snprintf(index, sizeof index, "%ld", scan->next_index[scan->depth]));
        bool agrees = span_equal(step, span_of_text(each->pointer->steps[scan->depth - 1]));
        each->matched = scan->depth - !agrees;
        if (agrees) {
            *each->name = '\0';
            each->unusable = false;
        }
    }
}

/* `text` is absent for a value that cannot be a name. */
static int take(struct scan *scan, struct span text)
{
    if (scan->depth == 0 || scan->depth > POINTER_MAX_DEPTH)
        return true;
    if (scan->next_index[scan->depth] != IN_OBJECT) {
        step_into(scan, span_of(NULL, 0));
        scan->next_index[scan->depth]++;
    }
    for (struct pointer_target *each = scan->targets; each < scan->targets + scan->count; each++) {
        if (!each->pointer || each->matched != scan->depth || each->pointer->depth != scan->depth)
            continue;
        if (!text.data || text.size)
            each->unusable = !event_name_copy("", text, each->name, NULL);
    }
    return true;
}

static int on_null(void *scan)
{
    return take(scan, span_of_text(""));
}

static int on_boolean(void *scan, int flag G_GNUC_UNUSED)
{
    return take(scan, span_of(NULL, 0));
}

static int on_number(void *scan, const char *text, size_t size)
{
    return take(scan, span_of(text, size));
}

static int on_string(void *scan, const unsigned char *text, size_t size)
{
    return take(scan, size ? span_of(text, size) : span_of_text(""));
}

static int on_key(void *scan, const unsigned char *text, size_t size)
{
    step_into(scan, size ? span_of(text, size) : span_of_text(""));
    return true;
}

static int open_level(struct scan *scan, long next_index)
{
    take(scan, span_of(NULL, 0));
    if (++scan->depth <= POINTER_MAX_DEPTH)
        scan->next_index[scan->depth] = next_index;
    return true;
}

static int on_object(void *scan)
{
    return open_level(scan, IN_OBJECT);
}

static int on_array(void *scan)
{
    return open_level(scan, 0);
}

static int on_close(void *scan)
{
    ((struct scan *)scan)->depth--;
    return true;
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_array,
    .yajl_end_array = on_close,
};

/* yajl takes two characters for space that JSON does not. */
static bool is_json_text(struct span text)
{
    return g_utf8_validate_len(text.data, text.size, NULL) && !memchr(text.data, '\v', text.size) &&
           !memchr(text.data, '\f', text.size);
}

bool pointers_read(struct span document, struct pointer_target *targets, size_t count,
                   GError **error)
{
    for (size_t i = 0; i < count; i++)
        targets[i] = (struct pointer_target){.pointer = targets[i].pointer};
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (document.size >= mark && memcmp(document.data, BYTE_ORDER_MARK, mark) == 0)
        document = span_of(document.data + mark, document.size - mark);
    if (document.size == 0)
        return error_set(error, ERROR_INVALID, "the body is empty");
    if (!is_json_text(document))
        return error_set(error, ERROR_INVALID, "the body is not UTF-8 text");

    g_autofree char *copy = json_without_lone_first_halves(document);
    struct scan scan = {.targets = targets, .count = count};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &scan);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    const unsigned char *text = (const unsigned char *)(copy ? copy : document.data);
    /* The line break ends a number, and is an error in a string left open after the document. */
    bool valid = yajl_parse(parser, text, document.size) == yajl_status_ok &&
                 yajl_parse(parser, (const unsigned char *)"\n", 1) == yajl_status_ok &&
                 yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return valid || error_set(error, ERROR_INVALID, "the body is not valid JSON");
}
