#define _GNU_SOURCE // for SCHED_BATCH
#include "cavern_worker.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

struct Worker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    int64_t control[CONTROL_WORDS]; // the kernel reads and writes these without the lock

    // Under the lock:
    bool closed, active, fail_next;
    int64_t last_id, pending_id;
    Settings pending;
    Record handoff;

    // The three records swap their buffers, so that no cells are copied under the lock.
    Record making;    // the thread's
    Record published; // the caller's
    uint8_t buffers[3][MAX_CELLS];
    Workspace workspace;
};

static int64_t word(Worker *worker, int index) {
    return __atomic_load_n(&worker->control[index], __ATOMIC_ACQUIRE);
}

static void set_word(Worker *worker, int index, int64_t value) {
    __atomic_store_n(&worker->control[index], value, __ATOMIC_RELEASE);
}

static void swap(Record *first, Record *second) {
    Record kept = *first;
    *first = *second;
    *second = kept;
}

static void compute(Worker *worker, Settings settings, bool fail) {
    const uint8_t *cells = workspace_build(&worker->workspace, settings, true, worker->control);
    Record *record = &worker->making;
    record->error = cells && !fail ? ERROR_NONE : ERROR_VALIDATION;
    record->cell_count = settings.width * settings.height;
    if (!record->error) memcpy(record->cells, cells, record->cell_count);
}

static void *serve(void *data) {
    Worker *worker = data;
#ifdef SCHED_BATCH
    // Otherwise Linux may let this thread take the game's core in the middle of `worker_submit`.
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
#endif
    pthread_mutex_lock(&worker->lock);
    while (!worker->closed) {
        if (!worker->pending_id) {
            pthread_cond_wait(&worker->woken, &worker->lock);
            continue;
        }
        Settings settings = worker->pending;
        bool fail = worker->fail_next;
        worker->making.request_id = worker->pending_id;
        worker->pending_id = 0;
        worker->fail_next = false;
        worker->active = true;
        set_word(worker, CONTROL_CANCEL, 0);
        set_word(worker, CONTROL_STOPPED, 0);
        set_word(worker, CONTROL_PROGRESS, 0);

        pthread_mutex_unlock(&worker->lock);
        compute(worker, settings, fail);
        pthread_mutex_lock(&worker->lock);

        // Tested under the lock: a cancellation after the last checkpoint still wins.
        if (!word(worker, CONTROL_CANCEL)) swap(&worker->making, &worker->handoff);
        worker->active = false;
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

static void release(Worker *worker) {
    pthread_cond_destroy(&worker->woken);
    pthread_mutex_destroy(&worker->lock);
    host_release(worker);
}

Worker *worker_start(void) {
    Worker *worker = host_allocate(sizeof(Worker));
    if (!worker) return NULL;
    worker->making.cells = worker->buffers[0];
    worker->handoff.cells = worker->buffers[1];
    worker->published.cells = worker->buffers[2];
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->woken, NULL);
    if (pthread_create(&worker->thread, NULL, serve, worker) == 0) return worker;
    release(worker);
    return NULL;
}

void worker_destroy(Worker *worker) {
    pthread_mutex_lock(&worker->lock);
    worker->closed = true;
    set_word(worker, CONTROL_CANCEL, 1);
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->woken);
    pthread_join(worker->thread, NULL);
    release(worker);
}

int64_t worker_submit(Worker *worker, Settings settings) {
    pthread_mutex_lock(&worker->lock);
    int64_t request_id = worker->pending_id = ++worker->last_id;
    worker->pending = settings;
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->woken);
    return request_id;
}

void worker_cancel(Worker *worker) {
    pthread_mutex_lock(&worker->lock);
    set_word(worker, CONTROL_CANCEL, 1);
    worker->pending_id = worker->handoff.request_id = 0;
    pthread_mutex_unlock(&worker->lock);
}

bool worker_idle(Worker *worker) {
    pthread_mutex_lock(&worker->lock);
    bool idle = !worker->active && !worker->pending_id;
    pthread_mutex_unlock(&worker->lock);
    return idle;
}

Record worker_poll(Worker *worker) {
    pthread_mutex_lock(&worker->lock);
    Record record = worker->handoff;
    if (record.request_id && !record.error) swap(&worker->handoff, &worker->published);
    worker->handoff.request_id = 0;
    pthread_mutex_unlock(&worker->lock);
    return record;
}

Record worker_published(const Worker *worker) { return worker->published; }

void worker_fail_next(Worker *worker) {
    pthread_mutex_lock(&worker->lock);
    worker->fail_next = true;
    pthread_mutex_unlock(&worker->lock);
}

void worker_hold(Worker *worker, int64_t checkpoint) {
    set_word(worker, CONTROL_HOLD_AT, checkpoint);
}

int64_t worker_progress(Worker *worker) {
    pthread_mutex_lock(&worker->lock);
    int64_t progress = worker->active ? word(worker, CONTROL_PROGRESS) : 0;
    pthread_mutex_unlock(&worker->lock);
    return progress;
}
