#include "common/kafka/reading/position_watch.h"

#include "common/base/clock.h"
#include "common/kafka/reading/survey.h"
#include "common/process/background.h"
#include "common/process/process.h"

#define PERIOD_MS (5 * SECOND_MS)
#define REST_MS SECOND_MS /* after a question that went unanswered */

/* A partition as it was when the check began. */
struct checked {
    struct partition *partition;
    unsigned doubts;
};

struct position_watch {
    const struct member *member;
    struct assignment *assignment;
    struct background *background;
    int64_t check_at;
    int64_t rest_until;
    GArray *checked;
    GArray *surveyed; /* in the same order */
};

static void checked_clear(void *checked)
{
    partition_unref(((struct checked *)checked)->partition);
}

static void ask(void *context)
{
    struct position_watch *watch = context;
    survey(watch->member->client, watch->surveyed);
}

static void act_on(struct position_watch *watch, struct checked checked,
                   const struct surveyed *answer)
{
    struct partition *partition = checked.partition;
    if (answer->diverges_at != OFFSET_NONE) {
        assignment_replace(watch->assignment, partition,
                           partition_cut(partition, answer->diverges_at));
        return;
    }
    partition_set_landmark(partition, answer->read_to.landmark);
    if (checked.doubts > 0 && checked.doubts == partition->doubts) {
        partition->doubts = 0;
        assignment_apply_pause(watch->assignment, partition);
        assignment_seek(watch->assignment, partition);
    }
}

static void on_answer(void *context)
{
    struct position_watch *watch = context;
    for (guint i = 0; i < watch->checked->len; i++) {
        struct checked checked = g_array_index(watch->checked, struct checked, i);
        const struct surveyed *answer = &g_array_index(watch->surveyed, struct surveyed, i);
        if (!answer->answered)
            watch->rest_until = clock_steady() + REST_MS;
        else if (!checked.partition->leaving)
            act_on(watch, checked, answer);
    }
    g_array_set_size(watch->checked, 0);
    g_array_set_size(watch->surveyed, 0);
}

static bool has_read(const struct partition *partition)
{
    return partition->ledger.next > 0 || partition->ledger.inherited.mark > 0;
}

void position_watch_tick(struct position_watch *watch)
{
    if (background_is_running(watch->background) || clock_steady() < watch->rest_until ||
        process_stopping())
        return;
    bool is_time = clock_steady() >= watch->check_at;
    if (is_time)
        watch->check_at = clock_steady() + PERIOD_MS;
    const GPtrArray *partitions = assignment_partitions(watch->assignment);
    for (guint i = 0; i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        bool is_due = partition->doubts > 0 || (is_time && has_read(partition));
        if (partition->leaving || !is_due)
            continue;
        struct checked checked = {partition_ref(partition), partition->doubts};
        struct surveyed one = partition_to_survey(partition);
        g_array_append_val(watch->checked, checked);
        g_array_append_val(watch->surveyed, one);
    }
    if (watch->checked->len > 0)
        background_start(watch->background);
}

struct position_watch *position_watch_new(const struct member *member,
                                          struct assignment *assignment)
{
    struct position_watch *watch = g_new(struct position_watch, 1);
    *watch = (struct position_watch){
        .member = member,
        .assignment = assignment,
        .background = background_new(member->loop, (struct callback){ask, watch},
                                     (struct callback){on_answer, watch}),
        .checked = g_array_new(FALSE, FALSE, sizeof(struct checked)),
        .surveyed = g_array_new(FALSE, FALSE, sizeof(struct surveyed)),
    };
    g_array_set_clear_func(watch->checked, checked_clear);
    return watch;
}

void position_watch_free(struct position_watch *watch)
{
    background_free(watch->background);
    g_array_unref(watch->checked);
    g_array_unref(watch->surveyed);
    g_free(watch);
}
