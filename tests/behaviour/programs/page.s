// The page's start is held through a loop, and its offset added again after it.
.globl length
.type length, %function
length:
    adrp x10, text
    add x9, x10, :lo12:text
1:  ldrsb w8, [x9, #1]!
    cbnz w8, 1b
    add x8, x10, :lo12:text
    sub x0, x9, x8
    ret
.size length, . - length
.section .rodata
.skip 24
text: .asciz "counted"
