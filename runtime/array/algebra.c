// dot, matmul and cov, each restated as a batch of matrix products.

#include "runtime/array/array.h"

// A vector is a row on the left and a column on the right. The result gains the same axes.
static void promote_vectors(Call *call)
{
    if (call->b.rank == 1) {
        insert_axis(&call->b, 1, 1, 0);
        insert_axis(&call->out, call->out.rank, 1, 0);
    }
    if (call->a.rank == 1) {
        insert_axis(&call->a, 0, 1, 0);
        insert_axis(&call->out, call->function == DOT ? 0 : call->out.rank - 1, 1, 0);
    }
}

// Repeats a matrix along the result's leading axes that it lacks.
static void broadcast(View *view, const View *out)
{
    while (view->rank < out->rank)
        insert_axis(view, 0, 1, 0);
    for (int axis = 0; axis < view->rank - 2; axis++) {
        view->strides[axis] = view->shape[axis] == 1 ? 0 : view->strides[axis];
        view->shape[axis] = out->shape[axis];
    }
}

static void multiply_broadcast(Job *job, Call *call)
{
    broadcast(&call->a, &call->out);
    broadcast(&call->b, &call->out);
    multiply(job, &call->out, &call->a, &call->b, 1);
}

void run_matmul(Job *job, Call *call)
{
    promote_vectors(call);
    multiply_broadcast(job, call);
}

void run_dot(Job *job, Call *call)
{
    View *a = &call->a, *b = &call->b, *out = &call->out;
    if (a->rank == 0 || b->rank == 0) {
        // A scalar multiplies each element, as one 1 x 1 matrix does a batch of them.
        View *views[] = {a, b, out};
        for (size_t i = 0; i < countof(views); i++) {
            insert_axis(views[i], views[i]->rank, 1, 0);
            insert_axis(views[i], views[i]->rank, 1, 0);
        }
    } else {
        // Every matrix of a meets every one of b, whose leading axes come after a's rows.
        promote_vectors(call);
        move_axis(out, a->rank - 2, out->rank - 2);
        while (a->rank < out->rank)
            insert_axis(a, a->rank - 2, 1, 0);
    }
    multiply_broadcast(job, call);
}

void run_cov(Job *job, Call *call)
{
    View *out = &call->out, rows = call->a;
    int64_t observations = rows.shape[1];
    int size = out->type->format.size;
    rows.shape[0] += call->b.type ? call->b.shape[0] : 0;
    rows = new_view(job, &rows, out->type);
    if (job->status != KCC_OK)
        return;

    View part = rows;
    part.shape[0] = call->a.shape[0];
    copy_view(job, &part, &call->a, 1);
    part.data += count_of(&part) * size;
    part.shape[0] = rows.shape[0] - part.shape[0];
    copy_view(job, &part, &call->b, 1);

    Slabs slabs = {rows.data, out->type->format, rows.shape[0], observations, 1};
    void *sums = add_up(job, slabs, true);
    launch(job, COPIES, "center", PER_WARP(job), rows.shape[0] * tiles_in(observations, COPY_TILE),
           &rows.data, &sums, &observations, &size);

    View columns = rows;
    move_axis(&columns, 0, 1);
    while (out->rank < 2)
        insert_axis(out, 0, 1, 0);
    multiply(job, out, &rows, &columns, (double)larger(observations - 1, 0));
}
