// void kcc_switch_stack(void *argument, void (*function)(void *), char *top);
//
// swapcontext() would do, but makes two system calls. The frame pointer leads back to the old
// stack, so debuggers and profilers unwind through the switch.

#ifdef __x86_64__
#include <cet.h>
#endif

    .text
    .globl kcc_switch_stack
    .hidden kcc_switch_stack
    .type kcc_switch_stack, %function
    .p2align 4
kcc_switch_stack:
    .cfi_startproc
#ifdef __x86_64__
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret
#else
    stp x29, x30, [sp, -16]!
    mov x29, sp
    .cfi_def_cfa x29, 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov sp, x2
    blr x1
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
#endif
    .cfi_endproc
    .size kcc_switch_stack, . - kcc_switch_stack

    .section .note.GNU-stack, "", %progbits
