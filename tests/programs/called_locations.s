# DWARF whose locations call other DIEs, and take the values of variables.
    .data
numbers: .long 11, 22, -33
    .section .debug_abbrev
    .byte 1, 0x11, 1, 0x13, 0x0b, 0, 0                          # a unit: language
    .byte 2, 0x24, 0, 0x0b, 0x0b, 0x3e, 0x0b, 0x03, 0x08, 0, 0  # a base type: size, encoding, name
    .byte 3, 0x34, 0, 0x03, 0x08, 0x49, 0x13, 0x02, 0x18, 0, 0  # a variable: name, type, location
    .byte 4, 0x36, 0, 0x02, 0x18, 0, 0                          # a procedure: location
    .byte 0

.macro variable name, size
    .byte 3
    .asciz "\name"
    .long .Lint - .Lunit
    .byte \size
.endm

    .section .debug_info
.Lunit:
    .long .Lend - .Lunit - 4
    .short 4
    .long .debug_abbrev
    .byte 8, 1, 1
.Lint:
    .byte 2, 4, 5
    .asciz "int"
.Lnext:
    .byte 4, 6, 0x2f, 1, 0, 0x13, 0x23, 4       # skip over a drop; plus_uconst 4
.Lthird:
    variable third, 9
    .byte 0x03                                  # addr
    .quad numbers + 8
    variable second, 18
    .byte 0x03
    .quad numbers
    .byte 0x98                                  # call2
    .short .Lnext - .Lunit
    .byte 0x2f, 3, 0, 0x98                      # skip over another
    .short .Lnext - .Lunit
    variable halved, 8
    .byte 0xfd                                  # GNU_variable_value
    .long .Lthird
    .byte 0x32, 0x1b, 0x9f                      # lit2; div; stack_value
.Lendless:
    variable endless, 5
    .byte 0x99                                  # call4
    .long .Lendless - .Lunit
    .byte 0
.Lend:
