#!/usr/bin/env bats
# The built-in rules for servers and libraries that `make deps` leaves out, each on the real one.
# Debian 12's packages are downloaded and unpacked, not installed.

load ../cli/helpers

# shellcheck source=tests/bench/debian.sh
source "$BATS_TEST_DIRNAME/../bench/debian.sh"

# use PACKAGE...: unpacks them under ./root, whose libraries programs then find.
use() {
    unpack "$@"
    LD_LIBRARY_PATH=$(echo "$PWD"/root/usr/lib/*-linux-gnu)
    export LD_LIBRARY_PATH
}

# assert_summary PATTERN...: each matches a line of the summary of ./core.
assert_summary() {
    local pattern
    output=$("$FASTBT" --thread 1 core | grep -E '^(Cause|Failed in|Place):')
    for pattern; do assert_matches "$output" "$pattern"; done
}

# crash_on LINE COMMAND...: sends the line to the server's ./socket once that is there.
crash_on() {
    rm -f socket
    python3 -c 'import socket, sys, time
client = socket.socket(socket.AF_UNIX)
for _ in range(100):
    time.sleep(0.1)
    if client.connect_ex("socket") == 0:
        client.sendall(sys.argv[1].encode() + b"\r\n")
        time.sleep(1)
        break' "$1" 3>&- &
    crash timeout 20 "${@:2}"
    wait $!
}

@test "Redis's panic, assertion and failed allocation" {
    use redis-tools libjemalloc2 liblzf1
    cp root/usr/bin/redis-{check-rdb,server}
    local server=(root/usr/bin/redis-server --port 0 --unixsocket socket --enable-debug-command yes
        --crash-memcheck-enabled no)
    crash_on 'debug panic' "${server[@]}"
    assert_summary '^Cause: abort.*: DEBUG PANIC' '^Place: debugCommand '
    crash_on 'debug assert' "${server[@]}"
    assert_summary '^Cause: assertion failed: 1 == 2' '^Place: debugCommand '
    crash_on 'debug oom' "${server[@]}"
    assert_summary '^Cause: abort.*OUT OF MEMORY' '^Place: debugCommand '
}

@test "HAProxy's check, which reports and then faults" {
    use haproxy liblua5.3-0 libopentracing-c-wrapper0 libopentracing1
    printf 'global\n stats socket unix@%s level admin\n' "$PWD/socket" >settings
    crash_on 'expert-mode on; debug dev bug' root/usr/sbin/haproxy -db -f settings
    assert_summary '^Cause: assertion failed: .*one > zero'
}

@test "PostgreSQL's panic and assertion, and an extension's mistake inside the server" {
    local bin=root/usr/lib/postgresql/15/bin
    use postgresql-15 libpq5
    echo 'void ExceptionalCondition(const char *, const char *, const char *, int), pfree(void *);
int errstart(int, const char *), errmsg(const char *, ...);
void errfinish(const char *, int, const char *), MemoryContextInit(void);
char *getenv(const char *);
__attribute__((constructor)) void start(void) {
    MemoryContextInit();
    if (*getenv("WAY") == 97) ExceptionalCondition("rows > 0", "FailedAssertion", __FILE__, __LINE__);
    if (*getenv("WAY") == 102) pfree((void *)16);
    if (errstart(23, 0)) errmsg("row %d is lost", 1), errfinish(__FILE__, __LINE__, __func__);
}' >extension.c
    gcc -g -shared -fPIC extension.c -o extension.so
    crash WAY=panic LD_PRELOAD="$PWD/extension.so" "$bin/postgres"
    assert_summary '^Cause: abort.*: row %d is lost' '^Place: start '
    crash WAY=assert LD_PRELOAD="$PWD/extension.so" "$bin/postgres"
    assert_summary '^Cause: assertion failed' '^Place: start '
    crash WAY=free LD_PRELOAD="$PWD/extension.so" "$bin/postgres"
    assert_summary '^Failed in: pfree ' '^Place: start '
}

@test "HotSpot's fatal errors, and a native method's mistake inside it" {
    use openjdk-17-{jre,jdk}-headless
    local home
    home=$(echo root/usr/lib/jvm/java-17-openjdk-*)
    find "$home" -lname '/etc/*' -printf '%p\0%l\0' | while read -rd '' link && read -rd '' target; do
        ln -sfn "$PWD/root$target" "$link"
    done
    echo 'public class P { static native int size(byte[] b); public static void main(String[] a) {
System.loadLibrary("p"); System.out.println(a.length > 0 ? new long[1 << 26].length : size(null)); } }' >P.java
    echo '#include <jni.h>
jint Java_P_size(JNIEnv *e, jclass c, jbyteArray b) { return (*e)->GetArrayLength(e, b) + 1; }' >p.c
    "$home/bin/javac" P.java
    gcc -g -shared -fPIC -I"$home/include"{,/linux} p.c -o libp.so
    local java=("$home/bin/java" -Xmx16m -XX:+UseSerialGC -Djava.library.path=. -cp .)
    crash "${java[@]}" P
    assert_summary '^Failed in: .*libjvm.so' '^Place: Java_P_size '
    crash "${java[@]}" -XX:+CrashOnOutOfMemoryError P large
    assert_summary '^Cause: abort.*OutOfMemory' '^Place: MemAllocator::'
}

@test "GMP's division by zero, and a failed check of Protocol Buffers" {
    use libgmp-dev libgmp10 libprotobuf-dev
    echo '#include <gmp.h>
#include <google/protobuf/repeated_field.h>
google::protobuf::RepeatedPtrField<std::string> items;
int main(int count, char **) { mpz_t n; mpz_init(n); if (count > 1) mpz_tdiv_q(n, n, n); return items.Get(0).size(); }' >main.cc
    g++ -g main.cc -o prog -Iroot/usr/include{,/"${LD_LIBRARY_PATH##*/}"} -L"$LD_LIBRARY_PATH" -lgmp -lprotobuf -pthread
    crash ./prog divide
    assert_summary '^Failed in: __gmpz_tdiv_q ' '^Place: main '
    crash ./prog
    assert_summary '^Failed in: google::protobuf::.*::Get' '^Place: main '
}
