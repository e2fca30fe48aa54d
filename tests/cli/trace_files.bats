#!/usr/bin/env bats
# Which file a trace in a log is read with, and where in it each frame lies.

load helpers

SOURCE=$PROGRAMS/faulting.c

# make_program NAME [OPTION...]
make_program() {
    compile_once "$1" "${CC_OF_TARGET:-gcc}" -g -O1 -funwind-tables "${@:2}" "$SOURCE"
}

log_crash() {
    make_program svc "$@"
    "$PWD/svc" 2>log
}

added_frames() {
    sed -nE 's/^    => #[0-9]+ (upload|main)( at .*faulting\.c(:[0-9]+))?.*/\1\3/p' <<<"$output"
}

# assert_resolved STATUS ARGUMENT...: the lines are those that the source's comments mark.
assert_resolved() {
    run_fastbt "$1" symbolize "${@:2}"
    assert_equal "$(added_frames)" "$(grep -n '/\* in ' "$SOURCE" | sed -E 's/^([0-9]+):.*in ([a-z]+) .*/\2:\1/')"
}

# assert_unused WARNING ARGUMENT...
assert_unused() {
    run_fastbt 3 symbolize "${@:2}"
    refute_contains "$output" faulting.c
    assert_contains "$stderr" "$1"
}

# The offsets of upload's and main's frames in ./log.
offsets() {
    sed -nE 's/.*svc\(\+(0x[0-9a-f]+)\).*/\1/p' log | sed -n 2,3p
}

# kernel_line OFFSET ERROR
kernel_line() {
    printf 'svc[8]: segfault at 0 ip %x sp 7ffd00001000 error %d in svc[555500001000+1000]\n' \
        $((0x555500000000 + $1)) "$2"
}

@test "a fault just after a call has its own line, or none where nothing tells it from the call" {
    mkdir empty
    log_crash
    assert_resolved 3 log
    assert_resolved 3 log --sysroot empty --exe svc
    log_crash -DIN_LIBRARY
    assert_resolved 3 log
    run_fastbt 3 symbolize log --sysroot empty --exe svc
    assert_equal "$(added_frames | head -1)" upload
}

@test "i386, AArch64 and ARM" {
    local target
    log_crash -m32
    assert_resolved 3 log
    for target in aarch64-linux-gnu:-O1 arm-linux-gnueabihf:-marm arm-linux-gnueabihf:-mthumb; do
        CC_OF_TARGET=${target%:*}-gcc make_program svc "${target#*:}"
        "qemu-${target%%-*}" -L "/usr/${target%:*}" ./svc 2>log
        assert_resolved 3 log --sysroot "/usr/${target%:*}" --exe svc
    done
}

@test "a file of another build is used for no frame, and each warning comes once" {
    local option
    for option in -pie -rdynamic -no-pie; do
        log_crash "$option"
        cat log log >twice
        mkdir -p kept
        mv svc kept/
        make_program svc "$option" '-DSHIFT="7"'
        assert_unused 'svc is not used' twice
        assert_equal "$(grep -c 'svc is not used' <<<"$stderr")" 1
        assert_resolved 3 log --lib-dir kept
    done
    mv kept/svc renamed
    assert_resolved 3 log --exe renamed
}

@test "a build id is proof, and leads to a file of any name, or to its debug file alone" {
    local id fault call
    log_crash
    id=$(build_id svc)
    read -r fault call < <(offsets | xargs)
    {
        echo '==8==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000 (pc 0x1 bp 0x1 sp 0x1 T0)'
        echo '==8==The signal is caused by a READ memory access.'
        printf '    #%d 0x%x  (%s+0x%x) (BuildId: %s)\n' 0 $((0x555500000000 + fault)) "$PWD/svc" "$fault" "$id" \
            1 $((0x555500000000 + call - 1)) "$PWD/svc" $((call - 1)) "$id"
    } >proved
    assert_resolved 0 proved
    assert_empty "$stderr"
    mkdir kept
    mv svc kept/renamed
    make_program svc -Wl,--build-id=0x12345678
    assert_unused 'its build id differs' proved
    assert_resolved 0 proved --lib-dir kept
    split_debug kept/renamed "debug/.build-id/${id:0:2}/${id:2}.debug"
    assert_resolved 0 proved --debug-dir debug
}

@test "only a regular ELF file is read" {
    local make
    log_crash
    for make in mkfifo mkdir 'cp log'; do
        rm -r svc
        $make svc
        assert_unused 'svc was not found' log
    done
}

@test "bare addresses are placed only where they leave one load base" {
    log_crash
    sed -E 's/.*\[(0x.*)\]/\1/' log >bare
    assert_resolved 3 bare --exe svc
    assert_contains "$output" '<signal handler called>'
    sed -n 4p bare >one
    assert_unused 'not placed' one --exe svc
    make_program other -pie '-DSHIFT="7"'
    assert_unused other bare --exe other
    refute_contains "$output" 'Place: main'
}

@test "the kernel's one frame must be an instruction that can fault in that way" {
    local fault
    log_crash
    fault=$(offsets | head -1)
    kernel_line "$fault" 4 >read.log
    run_fastbt 3 symbolize read.log --lib-dir .
    assert_contains "$(added_frames)" "upload:$(grep -n 'in upload' "$SOURCE" | cut -d: -f1)"
    kernel_line "$fault" 6 >written.log
    assert_unused 'cannot fault in that way' written.log --lib-dir .
    kernel_line $((fault + 1)) 4 >inside.log
    assert_unused 'inside an instruction' inside.log --lib-dir .
    sed 's/+1000/+2000/' read.log >larger.log
    assert_unused 'size that was mapped' larger.log --lib-dir .
    sed s/svc/another/g read.log >another.log
    assert_unused 'another was not found' another.log --exe svc
}
