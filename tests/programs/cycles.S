/* A crash in a function whose hand-written DWARF and CFI go round in circles. Each of main's
 * parameters but `sound` is wrong in one way. With -DENDLESS_CFI or -DHOARDING_CFI its CFI is. */
        .text
        .globl main
        .type main, @function
main:   .cfi_startproc
#ifdef ENDLESS_CFI
        .cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff   /* def_cfa_expression: skip -3 */
#endif
#ifdef HOARDING_CFI
        .rept 2000
        .cfi_remember_state
        .endr
#endif
        movl $1, 0
        ret
        .cfi_endproc
end:    .size main, . - main

        .section .debug_abbrev
        .byte 1, 0x11, 1, 0x11, 1, 0x12, 1, 0x13, 0xb, 0, 0            /* unit: pcs, language */
        .byte 2, 0x2e, 1, 3, 8, 0x11, 1, 0x12, 1, 0x40, 0xa, 0, 0      /* function: name, pcs, base */
        .byte 3, 5, 0, 3, 8, 0x49, 0x13, 2, 0xa, 0, 0                  /* parameter: name, type, place */
        .byte 4, 0x24, 0, 0xb, 0xb, 0x3e, 0xb, 0, 0                    /* base type: size, encoding */
        .byte 5, 0x16, 0, 0x49, 0x13, 0, 0                             /* typedef */
        .byte 6, 0x13, 1, 0xb, 0xb, 0, 0                               /* structure: size */
        .byte 7, 0xd, 0, 3, 8, 0x49, 0x13, 0, 0                        /* member: name, type */
        .byte 8, 5, 0, 0x31, 0x13, 0, 0                                /* parameter: origin */
        .byte 0

        .macro parameter name, type, place:vararg
        .byte 3
        .asciz "\name"
        .long \type - unit
        .byte 2f - 1f
1:      .byte \place
2:
        .endm

        .section .debug_info
unit:   .long unit_end - unit - 4
        .short 4
        .long 0
        .byte 8, 1
        .quad main, end
        .byte 0xc
integer: .byte 4, 4, 5
alias:  .byte 5
        .long alias - unit
holder: .byte 6, 4, 7
        .asciz "self"
        .long holder - unit
        .byte 0, 2
        .asciz "main"
        .quad main, end
        .byte 2, 0x91, 0                                /* the frame base is fbreg 0 */
origin: .byte 8
        .long origin - unit
        parameter own_alias, alias, 0x37, 0x9f          /* lit7, stack_value */
        parameter own_member, holder, 0x37, 0x9f
        parameter own_base, integer, 0x91, 0
        parameter endless, integer, 0x2f, 0xfd, 0xff    /* skip -3 */
        parameter piling, integer, 0x30, 0x2f, 0xfc, 0xff /* lit0, skip -4 */
        parameter sound, integer, 0x37, 0x9f
        .byte 0, 0
unit_end:

        .section .note.GNU-stack
