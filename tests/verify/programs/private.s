# Microsoft's whole-program code for 32-bit x86 passes and returns doubles in vector registers.
        .intel_syntax noprefix
        .text
        .globl _area
_area:  movsd xmm0, [esp + 4]
        call square
        addsd xmm0, xmm0
        mov eax, [esp + 12]
        movsd [eax], xmm0
        ret

square: mulsd xmm0, xmm0
        ret
