// Generation on a background thread, within fixed budgets.
//
// One request is active and one may be pending; a newer request replaces the pending one. One
// record waits for `worker_poll`; a newer completion displaces it. Nothing is allocated after the
// start.
#pragma once

#include "cavern_workspace.h"

typedef struct Worker Worker;

typedef struct {
    int64_t request_id; // from 1; 0 stands for no record
    int64_t error;
    int64_t cell_count;
    uint8_t *cells;
} Record;

Worker *worker_start(void);          // NULL without memory or a thread
void worker_destroy(Worker *worker); // cancels and joins

int64_t worker_submit(Worker *worker, Settings settings); // the request's id

// Doesn't wait. Nothing submitted so far will come out of `worker_poll`.
void worker_cancel(Worker *worker);
bool worker_idle(Worker *worker);

// Takes the waiting record. A failed one leaves the last valid cave published.
Record worker_poll(Worker *worker);
Record worker_published(const Worker *worker);

// For tests.
void worker_fail_next(Worker *worker);
void worker_hold(Worker *worker, int64_t checkpoint); // the kernel waits there; 0 releases it
int64_t worker_progress(Worker *worker);              // checkpoints that the active request reached
