#pragma once

/* How a row is read. */
enum locking {
    UNLOCKED,
    LOCKED,                /* until the transaction ends */
    LOCKED_EVEN_IF_DAMAGED /* the same, for a caller who can do without its secrets */
};
