#include "common/selectors/filter.h"

#include "common/selectors/filter_tree.h"

#include <stdlib.h>

int operand_compare(const void *left, const void *right)
{
    const struct operand *a = left;
    const struct operand *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->kind == JSON_NUMBER)
        return json_number_compare(a->text, b->text);
    int order = memcmp(a->text.data, b->text.data, MIN(a->text.size, b->text.size));
    return order ? order : (a->text.size > b->text.size) - (a->text.size < b->text.size);
}

static bool test_holds(const struct filter *test, struct event_parts *event)
{
    struct json_value found = selector_get(test->selector, event);
    struct operand value = {found.kind, found.text};
    const struct operand *operand = test->operands;
    if (test->kind == FILTER_EXISTS)
        return (value.kind != JSON_ABSENT) == (*operand->text.data == 't');
    if (value.kind == JSON_ABSENT)
        return false;
    if (test->kind == FILTER_EQ || test->kind == FILTER_IN)
        return bsearch(&value, operand, test->count, sizeof value, operand_compare) != NULL;
    if (value.kind != operand->kind)
        return test->kind == FILTER_NE;
    if (test->kind == FILTER_PREFIX)
        value.text.size = MIN(value.text.size, operand->text.size);

    int order = operand_compare(&value, operand);
    switch (test->kind) {
    case FILTER_NE:
        return order != 0;
    case FILTER_GT:
        return order > 0;
    case FILTER_GTE:
        return order >= 0;
    case FILTER_LT:
        return order < 0;
    case FILTER_LTE:
        return order <= 0;
    default:
        return order == 0;
    }
}

bool filter_matches(const struct filter *filter, struct event_parts *event)
{
    if (!filter)
        return true;
    if (filter->selector)
        return test_holds(filter, event);
    if (filter->kind == FILTER_NOT)
        return !filter_matches(filter->parts[0], event);
    bool deciding = filter->kind == FILTER_ANY;
    for (size_t i = 0; i < filter->count; i++) {
        if (filter_matches(filter->parts[i], event) == deciding)
            return deciding;
    }
    return !deciding;
}

void filter_want(const struct filter *filter, struct pointer_set *set)
{
    if (filter && filter->selector)
        pointer_set_add(set, filter->selector->pointer);
    for (size_t i = 0; filter && filter->parts && i < filter->count; i++)
        filter_want(filter->parts[i], set);
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < filter->count; i++) {
        if (filter->parts)
            filter_free(filter->parts[i]);
        else
            g_free((char *)filter->operands[i].text.data);
    }
    selector_free(filter->selector);
    g_free(filter->parts);
    g_free(filter->operands);
    g_free(filter);
}

unsigned filter_kinds(const struct filter *filter)
{
    unsigned kinds = filter && filter->selector ? filter->selector->kind : 0;
    for (size_t i = 0; filter && filter->parts && i < filter->count; i++)
        kinds |= filter_kinds(filter->parts[i]);
    return kinds;
}
