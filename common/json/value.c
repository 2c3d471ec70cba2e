#include "common/json/value.h"

#define MAX_EXPONENT INT64_C(1000000000000000000)

/* A number as sign * 0.DIGITS * 10^exponent, whose first digit is not 0. */
struct decimal {
    int sign;
    int64_t exponent;
    const char *digits; /* may hold the point */
    const char *end;
};

/* From the letter e, or the end if there is none. */
static int64_t exponent_of(const char *at, const char *end)
{
    bool is_negative = false;
    int64_t exponent = 0;
    for (; at < end; at++) {
        is_negative |= *at == '-';
        if (g_ascii_isdigit(*at))
            exponent = exponent < MAX_EXPONENT / 10 ? exponent * 10 + (*at - '0') : MAX_EXPONENT;
    }
    return is_negative ? -exponent : exponent;
}

static struct decimal decimal_of(struct span number)
{
    const char *end = number.data + number.size;
    struct decimal decimal = {0};
    bool past_point = false;
    const char *at = number.data + (*number.data == '-');
    for (; at < end && *at != 'e' && *at != 'E'; at++) {
        past_point |= *at == '.';
        if (!decimal.digits && *at > '0')
            decimal.digits = at;
        if (decimal.digits && !past_point)
            decimal.exponent++;
        else if (!decimal.digits && past_point && *at == '0')
            decimal.exponent--;
    }
    decimal.end = at;
    decimal.exponent += exponent_of(at, end);
    if (decimal.digits)
        decimal.sign = *number.data == '-' ? -1 : 1;
    return decimal;
}

static char next_digit(struct decimal *decimal)
{
    if (decimal->digits < decimal->end && *decimal->digits == '.')
        decimal->digits++;
    return decimal->digits < decimal->end ? *decimal->digits++ : '0';
}

int json_number_compare(struct span left, struct span right)
{
    struct decimal a = decimal_of(left);
    struct decimal b = decimal_of(right);
    if (a.sign != b.sign || a.sign == 0)
        return a.sign - b.sign;
    if (a.exponent != b.exponent)
        return a.exponent > b.exponent ? a.sign : -a.sign;
    while (a.digits < a.end || b.digits < b.end) {
        int difference = next_digit(&a) - next_digit(&b);
        if (difference)
            return a.sign * difference;
    }
    return 0;
}

struct item_list {
    GArray *items;
    size_t most;
};

static enum json_step add_item(void *context, const struct json_token *token)
{
    struct item_list *list = context;
    if (token->depth == 0)
        return JSON_GO_ON;
    if (token->kind == JSON_END) {
        struct span *item = &g_array_index(list->items, struct span, list->items->len - 1);
        item->size = token->source.data + 1 - item->data;
        return JSON_GO_ON;
    }
    g_array_append_val(list->items, token->source);
    return list->items->len > list->most ? JSON_STOP : JSON_SKIP;
}

GArray *json_array_items(struct span array, size_t most)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct span));
    struct json_fault fault;
    bool all = json_scan(array, JSON_ANY_DEPTH, add_item, &(struct item_list){items, most}, &fault);
    return all ? g_steal_pointer(&items) : NULL;
}

json_object *json_new_string(struct span bytes)
{
    g_autoptr(GString) valid = g_string_sized_new(bytes.size);
    for (size_t at = 0; at < bytes.size;) {
        size_t size = strnlen(bytes.data + at, bytes.size - at); /* GLib would replace a NUL too */
        g_autofree char *part = g_utf8_make_valid(bytes.data + at, (gssize)size);
        g_string_append(valid, part);
        at += size + 1;
        if (at <= bytes.size)
            g_string_append_c(valid, '\0');
    }
    return json_object_new_string_len(valid->str, (int)valid->len);
}

static bool needs_no_escape(struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        if (!g_ascii_isprint(bytes.data[i]) || bytes.data[i] == '"' || bytes.data[i] == '\\')
            return false;
    }
    return true;
}

void json_append_string(GString *out, struct span bytes)
{
    if (needs_no_escape(bytes)) {
        g_string_append_c(out, '"');
        g_string_append_len(out, bytes.data, (gssize)bytes.size);
        g_string_append_c(out, '"');
        return;
    }
    g_autoptr(json_object) string = json_new_string(bytes);
    g_string_append(out, json_text(string));
}
