# A library with one sound function, and one whose bytes are no instruction.
    .text
    .globl sound, broken
    .type sound, @function
sound:
    mov $7, %eax
    ret
    .size sound, . - sound

    .type broken, @function
broken:
    .byte 0x06, 0x06
    ret
    .size broken, . - broken

    .section .note.GNU-stack, "", @progbits
