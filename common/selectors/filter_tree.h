/* What filter_read.c makes and filter.c runs. */
#pragma once

#include "common/selectors/selector.h"

enum filter_kind {
    FILTER_ALL,
    FILTER_ANY,
    FILTER_NOT,
    FILTER_EQ,
    FILTER_NE,
    FILTER_IN,
    FILTER_PREFIX,
    FILTER_EXISTS,
    FILTER_GT,
    FILTER_GTE,
    FILTER_LT,
    FILTER_LTE,
};

struct operand {
    enum json_kind kind;
    struct span text; /* as in a json_value, but owned */
};

/* Either combines `parts`, or tests what `selector` finds against `operands`. */
struct filter {
    enum filter_kind kind;
    size_t count;
    struct filter **parts;
    struct selector *selector;
    struct operand *operands; /* in the order of operand_compare() */
};

/* Orders by kind, and then by value. */
int operand_compare(const void *left, const void *right);
