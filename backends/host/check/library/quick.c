// Checks plain accesses to whole, aligned words, where a checked launch spends most of its time.
// Whatever is out of the ordinary starts again in kcc_check_range.

#include "backends/host/check/library/quick.h"

#define NEXT_THREAD ((Record){.thread = 1}.bits)

// The object that a site used last, if it is sound to use it from `first` to `last` too.
INLINE const Recent *find_recent(const Checker *checker, const Site *site, uintptr_t origin,
                                 uintptr_t first, uintptr_t last)
{
    const Recent *recent = &checker->recent[site->index];
    bool inside = first - recent->start < recent->room && last - recent->start < recent->room;
    return origin == recent->origin && inside && !(first & (site->alignment - 1)) ? recent : NULL;
}

INLINE Record new_record(Checker *checker, const Recent *recent, uint32_t thread, unsigned kind)
{
    Record now = recent->whole;
    now.bits |= (Record){.thread = thread, .stamp = checker->recorded = checker->now}.bits;
    __builtin_assume(now.kind == kind && now.mask == WHOLE_WORD);
    return now;
}

INLINE bool check_words_quickly(const Checker *checker, const Object *object, uintptr_t address,
                                uint64_t bytes, Record now)
{
    uint64_t index = word_index(object, address);
    for (; check_word_quickly(checker, object, index, now); index++, bytes -= WORD)
        if (bytes == WORD)
            return true;
    return false;
}

INLINE void check_words(kcc_host_worker *worker, uint32_t thread, const Site *site,
                        uintptr_t origin, uintptr_t address, unsigned kind)
{
    Checker *checker = worker->state;
    const Recent *recent = find_recent(checker, site, origin, address, address);
    if (!recent || !check_words_quickly(checker, recent->object, address, site->bytes,
                                        new_record(checker, recent, thread, kind)))
        kcc_check_range(worker, thread, site, origin, address, site->bytes);
}

void kcc_check_read_words(kcc_host_worker *worker, uint32_t thread, const Site *site,
                          uintptr_t origin, uintptr_t address)
{
    check_words(worker, thread, site, origin, address, 0);
}

void kcc_check_write_words(kcc_host_worker *worker, uint32_t thread, const Site *site,
                           uintptr_t origin, uintptr_t address, uint64_t value)
{
    note_store(worker->state, thread, address, value);
    check_words(worker, thread, site, origin, address, ACCESS_WRITES);
}

// Whether a row of words is new, or each was last used just as it is now: `now` is the first lane's
// record. If so, renews the records.
INLINE bool renew_row(Record *cells, Record now)
{
    uint64_t any = 0, changes = 0;
#pragma clang loop vectorize(enable)
    for (uint64_t lane = 0; lane < LANES; lane++) {
        any |= cells[lane].bits;
        changes |= cells[lane].bits ^ (now.bits + lane * NEXT_THREAD);
    }
    if (any && changes & ~(Record){.place = MAX_PLACES - 1}.bits)
        return false;
#pragma clang loop vectorize(enable)
    for (uint64_t lane = 0; lane < LANES; lane++)
        cells[lane].bits = now.bits + lane * NEXT_THREAD;
    return true;
}

// Returns how many lanes it has dealt with.
INLINE unsigned check_row_quickly(Checker *checker, uint32_t thread, const Site *site,
                                  uintptr_t origin, uintptr_t address, const uint64_t *values)
{
    const uint64_t bytes = site->bytes;
    const Recent *recent =
        find_recent(checker, site, origin, address, address + (LANES - 1) * bytes);
    if (!recent || bytes & (site->alignment - 1))
        return 0;
    const Object object = *recent->object; // A copy can stay in registers.
    Record now = new_record(checker, recent, thread, values ? ACCESS_WRITES : 0);
    if (bytes == WORD && !object.written &&
        renew_row(&object.shadow[word_index(&object, address)], now)) {
        for (unsigned lane = 0; values && lane < LANES; lane++)
            note_store(checker, thread + lane, address + lane * bytes, values[lane]);
        return LANES;
    }
    for (unsigned lane = 0; lane < LANES; lane++, address += bytes) {
        if (values)
            note_store(checker, thread + lane, address, values[lane]);
        if (!check_words_quickly(checker, &object, address, bytes, now))
            return lane;
        now.bits += NEXT_THREAD;
    }
    return LANES;
}

void kcc_check_read_row(kcc_host_worker *worker, uint32_t thread, const Site *site,
                        uintptr_t origin, uintptr_t address)
{
    unsigned lane = check_row_quickly(worker->state, thread, site, origin, address, NULL);
    for (; lane < LANES; lane++)
        kcc_check_read_words(worker, thread + lane, site, origin, address + lane * site->bytes);
}

void kcc_check_write_row(kcc_host_worker *worker, uint32_t thread, const Site *site,
                         uintptr_t origin, uintptr_t address, const uint64_t *values)
{
    __builtin_assume(values != NULL);
    unsigned lane = check_row_quickly(worker->state, thread, site, origin, address, values);
    for (; lane < LANES; lane++)
        kcc_check_write_words(worker, thread + lane, site, origin, address + lane * site->bytes,
                              values[lane]);
}
