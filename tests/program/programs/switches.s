# Switches that real compilers have made, and that none makes on demand. Each gives 10 + its index.
    .intel_syntax noprefix
    .macro function name
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
    .endm
    .macro done name
    .cfi_endproc
    .size \name, . - \name
    .endm
    .macro cases name, section=.rodata
    .irp i, 0, 1, 2
.L\name\()_\i:
    mov eax, 10 + \i
    jmp .L\name\()_end
    .endr
    .pushsection \section
    .balign 4
.L\name\()_table:
    .irp i, 0, 1, 2
    .long .L\name\()_\i - .L\name\()_table
    .endr
    .popsection
.L\name\()_end:
    .endm

    .text
# The target waits in the frame during a call.
function spilled
    sub rsp, 24
    mov eax, edi
    lea rcx, [rip + .Lspilled_table]
    movsxd rax, dword ptr [rcx + rax * 4]
    add rax, rcx
    mov [rsp + 8], rax
    call getpid@PLT
    jmp [rsp + 8]
    cases spilled
    add rsp, 24
    ret
done spilled

# The shortest way to the jump runs on past `give_up`, and so misses the table's address.
function after_failure
    push rbx
    test edi, edi
    js .Lfail
    lea rbx, [rip + .Lafter_failure_table]
    .rept 8
    nop
    .endr
.Lswitch:
    mov eax, edi
    movsxd rax, dword ptr [rbx + rax * 4]
    add rax, rbx
    jmp rax
.Lfail:
    call give_up@PLT
    jmp .Lswitch
    cases after_failure
    pop rbx
    ret
done after_failure

# Free Pascal keeps the table among its variables.
function writable
    cmp edi, 2
    ja .Lwritable_end
    mov eax, edi
    lea rdx, [rip + .Lwritable_table]
    movsxd rax, dword ptr [rdx + rax * 4]
    add rax, rdx
    jmp rax
    cases writable, .data
    ret
done writable

# The index is a callee's second result, in a register that held an address.
function second
    mov edx, edi
    ret
done second

function paired
    push rbx
    lea rdx, [rip + .Lpaired_table]
    call second@PLT
    cmp rdx, 2
    ja .Lpaired_end
    lea rsi, [rip + .Lpaired_table]
    movsxd rcx, dword ptr [rsi + rdx * 4]
    add rcx, rsi
    jmp rcx
    cases paired
    pop rbx
    ret
done paired
    .section .note.GNU-stack, "", @progbits
