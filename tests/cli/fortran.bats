#!/usr/bin/env bats
# Fortran's values, types and expressions.

load helpers

# answers TOOL FRAME COMMAND...: what follows the selection of that frame, errors too.
answers() {
    answers_after "$1" "frame $2" "${@:3}" | sed -E 's/^\$[0-9]+ = //'
}

crash_shapes() {
    gfortran -g -fno-backtrace -o prog "$PROGRAMS/shapes.f90"
    crash ./prog
    work=$(answers "$FASTBT" 0 bt | sed -En 's/^#([0-9]+) .* grid::work .*/\1/p')
}

@test "Fortran: values, types and expressions are gdb's" {
    crash_shapes
    local commands=() each
    for each in row low m big same no al empty pa pn '*ps' text '*dyn' words wide pad yes i1 q e c cq \
        nm nm%next%y 'nm%more(2)' nl cb 'm(2:3,:)' 'al(3,:)' 'low(2:-2:-2)' 'text(2:4)' 'ROW(1)' \
        'row(1)@2' renamed limit field other::cells only_here twice 'lbound(al)' 'ubound(al,1)' \
        'size(al)' 'shape(m)' 'rank(m)' 'kind(q)' 'sizeof(al)' \
        'no(1)' 'row(4)' 'm(1)' '2**3' 'modulo(-8,5)' 'floor(-3.5)' 'cmplx(1,2)'; do
        commands+=("print $each" "whatis $each")
    done
    commands+=('ptype nm' 'ptype point' 'print allocated(no)' 'print associated(pa)' 'print/x m' 'print -elements 20 -- same' 'info common'
        'set fortran repack-array-slices on' "print \$_creal(c)" 'whatis $' "print \$_creal(cq)" 'whatis $'
        'print -array-indexes -- al' 'info modules' 'info module variables -m other -t int only'
        down 'print v' 'print s' 'print ar' 'print auto' 'print z(2,2)' 'print cells' 'whatis z')
    assert_equal "$(answers "$FASTBT" $((work + 1)) "${commands[@]}")" \
        "$(answers gdb $((work + 1)) "${commands[@]}")"

    # Here gdb 13 is wrong, or has no answer.
    assert_equal "$(answers "$FASTBT" $((work + 1)) 'print nms(2)' 'print sizeof(pa)' 'print nm%x' \
        'print .not. 1 == 2' "print pad == 'hi'" 'print associated(pa, m(2,:))' \
        'print associated(pa, m(2,1:2))' 'set language c' 'print pa[2]' 'print low[-2]' |
        sed -E '/^Warning/d; s/.*(more = [^)]*\)).*/\1/' | paste -sd' ')" \
        'more = (4, 5) 12 1 .TRUE. .TRUE. .TRUE. .FALSE. 6 21'
}

@test "Fortran: a contained procedure sees its host, and a library's array is the program's copy" {
    printf '%s\n' 'module lib' 'integer, allocatable :: shared(:)' contains 'subroutine fail()' \
        'integer, pointer :: nowhere => null()' 'nowhere = 1' end end >lib.f90
    printf '%s\n' 'program demo' 'use lib' 'integer :: count' 'count = 2; shared = [4, 5]' \
        'call inner()' contains 'subroutine inner()' 'if (count > 0) call fail()' end end >demo.f90
    gfortran -g -shared -fPIC -o lib.so lib.f90
    gfortran -g -fno-backtrace -o prog demo.f90 ./lib.so
    crash ./prog
    assert_equal "$(answers "$FASTBT" 1 'print count' 'print shared' 'print lib::shared(2)' |
        paste -sd' ')" '2 (4, 5) 5'
}
