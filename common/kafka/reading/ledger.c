#include "common/kafka/reading/ledger.h"

static struct offset_run *inherited_run(const struct ledger *ledger, guint index)
{
    GArray *runs = ledger->inherited.unfinished;
    return index < runs->len ? &g_array_index(runs, struct offset_run, index) : NULL;
}

void ledger_init(struct ledger *ledger, struct checkpoint inherited)
{
    *ledger = (struct ledger){.next = inherited.offset, .pin = OFFSET_NONE, .inherited = inherited};
}

void ledger_clear(struct ledger *ledger)
{
    ledger_restart(ledger, OFFSET_NONE);
    checkpoint_clear(&ledger->inherited);
}

void ledger_skip_to(struct ledger *ledger, int64_t offset)
{
    ledger->next = MAX(ledger->next, offset);
    const struct offset_run *run = NULL;
    while ((run = inherited_run(ledger, ledger->next_run)) && run->end <= ledger->next)
        ledger->next_run++;
}

bool ledger_read(struct ledger *ledger, int64_t offset)
{
    if (offset < ledger->next)
        return false;
    ledger_skip_to(ledger, offset);
    const struct offset_run *run = inherited_run(ledger, ledger->next_run);
    bool needs_work = offset >= ledger->inherited.mark || (run && run->first <= offset);
    ledger_skip_to(ledger, offset + 1);
    return needs_work;
}

int64_t ledger_unfinished_below(const struct ledger *ledger, int64_t offset)
{
    int64_t count = MAX(offset - MAX(ledger->next, ledger->inherited.mark), 0);
    const struct offset_run *run = NULL;
    for (guint i = ledger->next_run; (run = inherited_run(ledger, i)); i++)
        count += MAX(MIN(run->end, offset) - MAX(run->first, ledger->next), 0);
    return count;
}

void ledger_open(struct ledger *ledger, struct ledger_entry *entry, int64_t offset)
{
    *entry = (struct ledger_entry){.link.data = entry, .offset = offset};
    g_queue_push_tail_link(&ledger->open, &entry->link);
}

void ledger_close(struct ledger *ledger, struct ledger_entry *entry)
{
    if (entry->link.data)
        g_queue_unlink(&ledger->open, &entry->link);
    entry->link.data = NULL;
}

void ledger_restart(struct ledger *ledger, int64_t offset)
{
    while (ledger->open.head)
        ledger_close(ledger, ledger->open.head->data);
    GArray *no_runs = g_array_set_size(ledger->inherited.unfinished, 0);
    ledger_init(ledger, (struct checkpoint){offset, offset, offset, no_runs});
}

static void add_run(struct checkpoint *checkpoint, int64_t first, int64_t end)
{
    GArray *runs = checkpoint->unfinished;
    struct offset_run run = {first, MIN(end, checkpoint->mark)};
    if (run.first >= run.end)
        return;
    if (runs->len > 0 && g_array_index(runs, struct offset_run, runs->len - 1).end == first)
        g_array_index(runs, struct offset_run, runs->len - 1).end = run.end;
    else
        g_array_append_val(runs, run);
}

struct checkpoint ledger_checkpoint(const struct ledger *ledger)
{
    int64_t reach = MAX(ledger->next, ledger->inherited.mark);
    struct checkpoint checkpoint = {
        .mark = ledger->pin == OFFSET_NONE ? reach : MIN(reach, ledger->pin),
        .read_to = reach,
        .unfinished = g_array_new(FALSE, FALSE, sizeof(struct offset_run)),
    };
    for (const GList *link = ledger->open.head; link; link = link->next) {
        const struct ledger_entry *entry = link->data;
        add_run(&checkpoint, entry->offset, entry->offset + 1);
    }
    const struct offset_run *run = NULL;
    for (guint i = ledger->next_run; (run = inherited_run(ledger, i)); i++)
        add_run(&checkpoint, MAX(run->first, ledger->next), run->end);

    checkpoint.offset = checkpoint.unfinished->len > 0
                            ? g_array_index(checkpoint.unfinished, struct offset_run, 0).first
                            : checkpoint.mark;
    return checkpoint;
}
