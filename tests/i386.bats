# The calls that only 32-bit code makes, from a 32-bit program and by int 0x80 from a 64-bit one.

load helpers

need_multiplexed_calls() {
    need_i386
    skip_unless "this kernel has no System V IPC" "$PROGRAMS/can" use-sysv-ipc
}

use_32_bit_build() {
    need i686-linux-gnu-gcc
    # shellcheck disable=SC2034 # For each_engine. The fast engine refuses such a program.
    ENGINES=(ptrace seccomp auto)
    program=$PWD/multiplexed
    i686-linux-gnu-gcc -static -O1 -D_GNU_SOURCE -o "$program" "$SOURCE/tests/programs/multiplexed.c"
    need_multiplexed_calls
}

use_64_bit_build() {
    program=$PROGRAMS/multiplexed
    need_multiplexed_calls
}

scores_socket_bytes() {
    sctrace --engine="$engine" --score --json -o trace "$program"
    assert_equal "$(jq -r 'select(.type == "score") | "\(.transmitted_bytes) \(.received_bytes)"' trace)" \
        "300 250"
}

# shows PATTERN: a whole line of the trace, with one space before its result.
shows() {
    sed 's/  *= / = /' trace | grep -Eqx -- "$1" || fail "no line matches $1 in: $(<trace)"
}

lists_inner_calls() {
    address=$(sctrace --engine="$engine" -o trace "$program")
    owner="_perm=\{uid=$(id -u), gid=$(id -g), mode=0600, key=0, cuid=[0-9]+, cgid=[0-9]+\}"
    shows 'send\([0-9]+, "abc", 3, 0\) = 3'
    shows 'recv\([0-9]+, "abc", 3, MSG_PEEK\) = 3'
    shows "shmat\([0-9]+, NULL, 0\) = $address"
    shows "shmdt\($address\) = 0"
    shows "shmctl\([0-9]+, IPC_64\|IPC_STAT, \{shm$owner, shm_segsz=8192, .*, shm_nattch=1, .*"
    shows 'msgsnd\([0-9]+, \{mtype=7, mtext="abc"\}, 3, 0\) = 0'
    shows 'msgrcv\([0-9]+, \{mtype=7, mtext="abc"\}, 20, 7, 0\) = 3'
    shows 'semctl\([0-9]+, 1, SETVAL, 0x5\) = 0'
    shows 'semop\([0-9]+, \[\{sem_num=1, sem_op=-2, sem_flg=IPC_NOWAIT\}\], 1\) = 0'
    # Without IPC_64 the kernel fills in the old structures, whose ids have 16 bits.
    shows 'shmctl\([0-9]+, IPC_STAT, .*mode=0600, .*, shm_segsz=8192, .*, shm_nattch=1, .*'
    shows 'msgctl\([0-9]+, IPC_STAT, .*mode=0600, .*, msg_qnum=1, .*'
    shows 'semctl\([0-9]+, 0, IPC_STAT, .*mode=0600, .*, sem_nsems=3\}\) = 0'
}

@test "bytes through socketcall are in the score of a 32-bit program" {
    need jq
    use_32_bit_build
    each_engine scores_socket_bytes
}

@test "bytes through int 0x80 are in the score of a 64-bit program" {
    need jq
    use_64_bit_build
    each_engine scores_socket_bytes
}

@test "socketcall and ipc are listed as the calls that they stand for" {
    use_32_bit_build
    each_engine lists_inner_calls
}

@test "so they are through int 0x80" {
    use_64_bit_build
    each_engine lists_inner_calls
}

@test "set_thread_area shows the entry that the kernel chose" {
    use_32_bit_build
    sctrace -o trace "$program"
    shows 'set_thread_area\(\{entry_number=-1, .*, useable=1\}\) = 0 \(entry_number=[0-9]{1,2}\)'
}
