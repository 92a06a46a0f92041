# Code whose bytes no compiler's version changes. version-1.json has its signature.
    .globl _start
_start:
    call checksum
    ud2

    .type checksum, @function
checksum:
    lea text(%rip), %rsi
    mov $0x811c9dc5, %eax
1:  movzbl (%rsi), %edx
    xor %edx, %eax
    imul $0x1000193, %eax, %eax
    add $1, %rsi
    test %edx, %edx
    jnz 1b
    ret
    .size checksum, . - checksum

    .section .rodata
text:
    .string "some text"
