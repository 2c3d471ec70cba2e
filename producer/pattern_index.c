/* The patterns are sorted, so those that begin alike lie side by side, and the array is a trie. */
#include "producer/pattern_index.h"

#include <stdbool.h>

struct owned_pattern {
    const char *text;
    guint owner;
};

/* Patterns whose first `depth` characters are the same. */
struct branch {
    const struct owned_pattern *first;
    const struct owned_pattern *end;
    size_t depth;
};

/* A branch, and what is left of the type once the branch's characters have matched. */
struct lead {
    struct branch branch;
    const char *rest;
};

struct pattern_index {
    GArray *patterns; /* of struct owned_pattern */

    /* For one match. */
    GArray *owners;
    bool *is_found;    /* by owner */
    GArray *stars;     /* of leads that end in a star, and are yet to be followed */
    GHashTable *known; /* every star that has been reached, by its address */
};

static int by_text(const void *left, const void *right)
{
    return strcmp(((const struct owned_pattern *)left)->text,
                  ((const struct owned_pattern *)right)->text);
}

struct pattern_index *pattern_index_new(char **const *lists, guint owners)
{
    struct pattern_index *index = g_new(struct pattern_index, 1);
    *index = (struct pattern_index){
        .patterns = g_array_new(FALSE, FALSE, sizeof(struct owned_pattern)),
        .owners = g_array_new(FALSE, FALSE, sizeof(guint)),
        .is_found = g_new0(bool, owners),
        .stars = g_array_new(FALSE, FALSE, sizeof(struct lead)),
        .known = g_hash_table_new(NULL, NULL),
    };
    for (guint owner = 0; owner < owners; owner++) {
        if (!lists[owner])
            g_array_append_vals(index->patterns, &(struct owned_pattern){"*", owner}, 1);
        for (char **text = lists[owner]; text && *text; text++)
            g_array_append_vals(index->patterns, &(struct owned_pattern){*text, owner}, 1);
    }
    g_array_sort(index->patterns, by_text);
    return index;
}

void pattern_index_free(struct pattern_index *index)
{
    g_array_unref(index->patterns);
    g_array_unref(index->owners);
    g_free(index->is_found);
    g_array_unref(index->stars);
    g_hash_table_unref(index->known);
    g_free(index);
}

/* The first pattern of a branch, which is not empty, whose next character is `least` or higher. */
static const struct owned_pattern *first_from(struct branch branch, unsigned least)
{
    if ((guchar)branch.first->text[branch.depth] >= least)
        return branch.first;
    if ((guchar)branch.end[-1].text[branch.depth] < least)
        return branch.end;
    while (branch.first < branch.end) {
        const struct owned_pattern *middle = branch.first + (branch.end - branch.first) / 2;
        if ((guchar)middle->text[branch.depth] < least)
            branch.first = middle + 1;
        else
            branch.end = middle;
    }
    return branch.first;
}

static struct branch narrow(struct branch branch, char next)
{
    return (struct branch){first_from(branch, (guchar)next), first_from(branch, (guchar)next + 1),
                           branch.depth + 1};
}

static void add_owners(struct pattern_index *index, struct branch branch)
{
    for (const struct owned_pattern *pattern = branch.first; pattern < branch.end; pattern++) {
        if (!index->is_found[pattern->owner])
            g_array_append_val(index->owners, pattern->owner);
        index->is_found[pattern->owner] = true;
    }
}

/* Goes down by the type's own characters, and notes the stars on the way. A star is first reached
 * as early in the type as it can be, and then covers every later place, so once is enough. */
static void follow(struct pattern_index *index, struct branch branch, const char *rest)
{
    for (; branch.first < branch.end; rest++) {
        struct lead star = {narrow(branch, '*'), rest};
        if (star.branch.first < star.branch.end &&
            g_hash_table_add(index->known, (void *)(star.branch.first->text + branch.depth)))
            g_array_append_val(index->stars, star);
        if (*rest == '*')
            return;
        branch = narrow(branch, *rest);
        if (!*rest) {
            add_owners(index, branch);
            return;
        }
    }
}

const GArray *pattern_index_match(struct pattern_index *index, const char *type)
{
    g_array_set_size(index->owners, 0);
    if (index->patterns->len == 0)
        return index->owners;
    const struct owned_pattern *all = &g_array_index(index->patterns, struct owned_pattern, 0);
    follow(index, (struct branch){all, all + index->patterns->len, 0}, type);
    for (guint i = 0; i < index->stars->len; i++) {
        struct lead star = g_array_index(index->stars, struct lead, i);
        do
            follow(index, star.branch, star.rest);
        while (*star.rest++);
    }
    for (guint i = 0; i < index->owners->len; i++)
        index->is_found[g_array_index(index->owners, guint, i)] = false;
    g_array_set_size(index->stars, 0);
    g_hash_table_remove_all(index->known);
    return index->owners;
}
