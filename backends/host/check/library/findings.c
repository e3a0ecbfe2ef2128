// Words each finding, and fails the launch with it. The runtime adds the line, block and thread.

#include "backends/host/check/library/checker.h"

enum {
    MESSAGE_BYTES = 1024
};

typedef struct {
    char text[MESSAGE_BYTES];
    unsigned size;
} Message;

static void say(Message *message, const char *text)
{
    while (*text && message->size < MESSAGE_BYTES - 1)
        message->text[message->size++] = *text++;
}

static void say_number(Message *message, int64_t number)
{
    char digits[24] = {0}, *first = &digits[sizeof digits - 1];
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    say(message, number < 0 ? "-" : "");
    say(message, first);
}

static void say_count(Message *message, uint64_t count, const char *unit)
{
    say_number(message, (int64_t)count);
    say(message, unit);
    say(message, count == 1 ? "" : "s");
}

static void unflatten(uint64_t index, const uint32_t size[3], uint32_t out[3])
{
    for (unsigned axis = 0; axis < 3; index /= size[axis++])
        out[axis] = index % size[axis];
}

static void say_index(Message *message, uint64_t index, const uint32_t size[3])
{
    uint32_t place[3];
    unflatten(index, size, place);
    for (unsigned axis = 0; axis < 3; axis++) {
        say(message, axis ? ", " : "(");
        say_number(message, place[axis]);
    }
    say(message, ")");
}

static const char *action(uint64_t flags)
{
    if (flags & ACCESS_STRONG && flags & ACCESS_WRITES)
        return "atomic or volatile write";
    if (flags & ACCESS_STRONG)
        return "atomic or volatile read";
    return flags & ACCESS_WRITES ? "write" : "read";
}

static int64_t element_bytes(const Access *access, const Object *object)
{
    return (int64_t)(object && object->element_bytes ? object->element_bytes
                                                     : access->site->element_bytes);
}

// Where index 0 is. A parameter may point into the middle of a buffer.
static uintptr_t named_start(const Access *access, const Object *object)
{
    if (!object || object->memory == MEMORY_FOREIGN)
        return access->origin;
    bool inside =
        object->memory == MEMORY_BUFFER && access->site->name && holds(object, access->origin, 1);
    return inside ? access->origin : object->start;
}

static void say_element(Message *message, const Access *access, const Object *object, uintptr_t at)
{
    bool placed = object && object->memory != MEMORY_FOREIGN;
    // Two parameters may point into one buffer, so the site knows best what it is called.
    const char *name = access->site->name;
    if (placed && object->name && (!name || object->memory != MEMORY_BUFFER))
        name = object->name;
    int64_t offset = (int64_t)(at - named_start(access, object));
    int64_t size = element_bytes(access, object);
    say(message, name ? name : "buffer");
    say(message, "[");
    say_number(message, offset / size - (offset % size < 0));
    say(message, "]");
}

static _Noreturn void fail(kcc_host_worker *worker, const char *text, Place place, uint32_t thread)
{
    const Checker *checker = worker->state;
    kcc_host_failure failure = {.message = text, .file = place.file, .line = place.line};
    if (checker && checker->block_count)
        unflatten(checker->block.index, worker->launch->grid_dim, failure.block);
    unflatten(thread, worker->launch->block_dim, failure.thread);
    worker->fail(worker, &failure);
    __builtin_unreachable();
}

static void open_finding(Message *message, const char *problem, const Access *access,
                         const Object *object, uintptr_t at)
{
    say(message, problem);
    say(message, ": ");
    say(message, action(access->site->flags));
    say(message, " of ");
    say_element(message, access, object, at);
}

static _Noreturn void close_finding(const Message *message, const Access *access)
{
    const Checker *checker = access->checker;
    fail(checker->worker, message->text, checker->program->places[access->site->place],
         access->thread);
}

void kcc_check_out_of_bounds(const Access *access, const Object *object)
{
    Message message = {0};
    if (object && object->start == KCC_HOST_FREED) {
        open_finding(&message, "use after free", access, NULL, access->address);
        close_finding(&message, access);
    }
    bool straddles = object && holds(object, access->address, 1);
    open_finding(&message, "out of bounds", access, object,
                 straddles ? object->start + object->bytes : access->address);
    if (object) {
        uint64_t size = element_bytes(access, object);
        uint64_t before =
            object->memory == MEMORY_BUFFER ? named_start(access, object) - object->start : 0;
        bool whole = object->bytes % size == 0 && before % size == 0;
        size = whole ? size : 1;
        say(&message, ", which has ");
        say_count(&message, (object->bytes - before) / size, whole ? " element" : " byte");
        if (before) {
            say(&message, ", and ");
            say_number(&message, (int64_t)(before / size));
            say(&message, " before its start");
        }
        if (object->memory == MEMORY_DYNAMIC_SHARED)
            say(&message, " in this launch's dynamic shared memory");
    } else {
        say(&message, ", through a null pointer");
    }
    close_finding(&message, access);
}

void kcc_check_misaligned(const Access *access, const Object *object)
{
    Message message = {0};
    open_finding(&message, "misaligned", access, object, access->address);
    say(&message, " needs an address that is a multiple of ");
    say_number(&message, (int64_t)access->site->alignment);
    close_finding(&message, access);
}

static void drop_suspect(Checker *checker)
{
    if (checker->suspect.object)
        checker->worker->fail = checker->suspect.fail;
    checker->suspect.object = NULL;
}

void kcc_check_settle(Checker *checker)
{
    const Suspect *suspect = &checker->suspect;
    if (!suspect->object)
        return;
    Message message = {0};
    open_finding(&message, "uninitialized", &suspect->access, suspect->object, suspect->at);
    say(&message, ", which no thread of the block has written");
    drop_suspect(checker);
    close_finding(&message, &suspect->access);
}

static void settle_in_failure(kcc_host_worker *worker, const kcc_host_failure *failure)
{
    (void)failure;
    kcc_check_settle(worker->state);
}

// A later failure may be due to the garbage, so the read is reported in its place.
void kcc_check_suspect(const Access *access, const Object *object, uintptr_t at)
{
    Checker *checker = access->checker;
    if (checker->suspect.object)
        return;
    checker->suspect = (Suspect){*access, object, at, checker->worker->fail};
    checker->worker->fail = settle_in_failure;
}

void kcc_check_race(const Access *access, const Object *object, uintptr_t at, Record earlier)
{
    Checker *checker = access->checker;
    const kcc_host_launch *launch = checker->worker->launch;
    if (object == checker->suspect.object)
        drop_suspect(checker);
    Message message = {0};
    open_finding(&message, "race", access, object, at);
    say(&message, " is not ordered with the ");
    say(&message, action(earlier.kind));
    Place place = checker->program->places[earlier.place];
    if (place.file) {
        say(&message, " at ");
        say(&message, place.file);
        say(&message, ":");
        say_number(&message, (int64_t)place.line);
    }
    say(&message, " by block ");
    say_index(&message, kcc_check_spell_at(checker, earlier.stamp)->block, launch->grid_dim);
    say(&message, ", thread ");
    say_index(&message, earlier.thread, launch->block_dim);
    close_finding(&message, access);
}

void kcc_check_give_up(kcc_host_worker *worker, const char *reason)
{
    fail(worker, reason, (Place){0}, 0);
}
