# Under Microsoft's convention: functions whose vector register is only scratch.
        .intel_syntax noprefix
        .text
        .globl peek, spill
peek:   mov rax, [rcx]
        test rax, rax
        jz 1f
        movups xmm0, [rdx]
1:      ret

spill:  movss xmm0, xmm1
        movq [rcx], xmm0
        ret
