# Code that no compiler can be made to write on demand.
    .intel_syntax noprefix
    .macro function name
    .type \name, @function
\name:
    .cfi_startproc
    .endm
    .macro done name
    .cfi_endproc
    .size \name, . - \name
    .endm

    .text
# A cold part, with no symbol and no frame.
.Lcold:
    .cfi_startproc
    and edi, 1
    lea rax, [rip + .Llabels]
    jmp [rax + rdi * 8]
.Lzero:
    mov eax, 10
    ret
.Lone:
    mov eax, 11
    ret
    .cfi_endproc

function cold_table
    test esi, esi
    jne .Lcold
    ret
done cold_table

function runs_on
    inc edi
done runs_on

function writes_rcx
    mov ecx, edi
    ret
done writes_rcx

function calls_local
    push rbx
    mov ebx, edi
    call writes_rcx
    pop rbx
    ret
done calls_local

function calls_import
    jmp puts@PLT
done calls_import

function exits_by_error
    push rax
    mov edi, 1
    call error@PLT
    pop rax
    ret
done exits_by_error

function calls_itself
    push rax
    call calls_itself
    pop rax
    ret
done calls_itself

function unknown_table
    movsxd rax, dword ptr [rdi + rsi * 4]
    add rax, rdi
    jmp rax
done unknown_table

# The index does not change in the loop, so the target is worked out before it.
function invariant_switch
    and edi, 1
    lea rdx, [rip + .Loffsets]
    movsxd rcx, dword ptr [rdx + rdi * 4]
    add rcx, rdx
    test esi, esi
    jg .Lagain
    neg esi
.Lagain:
    jmp rcx
.Lonce:
    dec esi
.Ltwice:
    dec esi
    jg .Lagain
    ret
done invariant_switch

function reads_code
    lea rax, [rip + .Lconstant]
    ret
done reads_code
.Lconstant:
    .byte 0x06, 0x06, 0x06, 0x06

    .section .rodata
    .balign 4
.Loffsets:
    .long .Lonce - .Loffsets, .Ltwice - .Loffsets

    .section .data.rel.ro, "aw"
    .balign 8
.Llabels:
    .quad .Lzero, .Lone

    .section .note.GNU-stack, "", @progbits
