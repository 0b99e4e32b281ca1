/* System V IPC. */
#include "abi/calls/ipc.h"

#include "abi/calls/forms.h"
#include "abi/calls/time.h"
#include "abi/row.h"

#define HUGE_PAGES(order)                                                                     \
    {                                                                                         \
        .name = #order "<<SHM_HUGE_SHIFT", .value = UINT64_C(order) << 26, .mask = 0xfc000000 \
    }

static const struct constant keys[] = {
    NAMED(0, IPC_PRIVATE),
    END(NULL),
};
static const struct constant creation_flags[] = {
    NAMED(01000, IPC_CREAT),
    NAMED(02000, IPC_EXCL),
    NAMED(04000, IPC_NOWAIT),
    END(NULL),
};
static const struct constant segment_flags[] = {
    NAMED(01000, IPC_CREAT),
    NAMED(02000, IPC_EXCL),
    NAMED(04000, SHM_HUGETLB),
    NAMED(010000, SHM_NORESERVE),
    HUGE_PAGES(21),
    HUGE_PAGES(30),
    END(NULL),
};
static const struct constant attach_flags[] = {
    NAMED(010000, SHM_RDONLY), NAMED(020000, SHM_RND), NAMED(040000, SHM_REMAP),
    NAMED(0100000, SHM_EXEC),  END("SHM_???"),
};
static const struct constant operation_flags[] = {
    NAMED(0x1000, SEM_UNDO),
    NAMED(04000, IPC_NOWAIT),
    END("SEM_???"),
};
static const struct constant queue_flags[] = {
    NAMED(010000, MSG_NOERROR),
    NAMED(020000, MSG_EXCEPT),
    NAMED(040000, MSG_COPY),
    NAMED(04000, IPC_NOWAIT),
    END("MSG_???"),
};
static const struct constant subcalls[] = {
    NAMED(1, SEMOP),   NAMED(2, SEMGET),  NAMED(3, SEMCTL),  NAMED(4, SEMTIMEDOP),
    NAMED(11, MSGSND), NAMED(12, MSGRCV), NAMED(13, MSGGET), NAMED(14, MSGCTL),
    NAMED(21, SHMAT),  NAMED(22, SHMDT),  NAMED(23, SHMGET), NAMED(24, SHMCTL),
    END(NULL),
};

/* IPC_SET reads only a few members, so each structure has a second form that hides the rest. */
#define OWNER(id, ...)                                                                   \
    INT(key, __VA_ARGS__), VALUE(uid, id), VALUE(gid, id), VALUE(cuid, id, __VA_ARGS__), \
        VALUE(cgid, id, __VA_ARGS__), MODE(mode)
#define OWNER_ORDER ORDER("uid", "gid", "mode", "key", "cuid", "cgid")
#define OWNER_REST PADDING(6), SIZE(__unused1, HIDDEN), SIZE(__unused2, HIDDEN)
#define SHOWN .role = ROLE_VALUE

static const struct type owner = {STRUCT(OWNER(&type_id, SHOWN), OWNER_REST), OWNER_ORDER};
static const struct type new_owner = {STRUCT(OWNER(&type_id, HIDDEN), OWNER_REST)};
static const struct type old_owner = {STRUCT(OWNER(&type_old_id, SHOWN), U16(seq, HIDDEN)),
                                      OWNER_ORDER};
static const struct type old_new_owner = {STRUCT(OWNER(&type_old_id, HIDDEN), U16(seq, HIDDEN))};

/* On i386 a time is two words, the low one first. */
#define SEMAPHORES(permissions)                                                                    \
    STRUCT(VALUE(sem_perm, permissions), U64(sem_otime), PADDING(8, ONLY(X86_64)), U64(sem_ctime), \
           PADDING(8, ONLY(X86_64)), SIZE(sem_nsems), SPARE_WORDS)
#define SEGMENT(permissions)                                                              \
    STRUCT(VALUE(shm_perm, permissions), SIZE(shm_segsz), U64(shm_atime), U64(shm_dtime), \
           U64(shm_ctime), PID(shm_cpid), PID(shm_lpid), SIZE(shm_nattch), SPARE_WORDS)
#define QUEUE(permissions)                                                               \
    STRUCT(VALUE(msg_perm, permissions), U64(msg_stime), U64(msg_rtime), U64(msg_ctime), \
           SIZE(msg_cbytes, HIDDEN), SIZE(msg_qnum), SIZE(msg_qbytes), PID(msg_lspid),   \
           PID(msg_lrpid), SPARE_WORDS)
#define SPARE_WORDS PADDING(8), PADDING(8, ONLY(WIDE))

/* What i386's ipc call uses for a command without IPC_64. */
#define OLD_SEMAPHORES(permissions)                                                     \
    STRUCT(VALUE(sem_perm, permissions), SIZE(sem_otime), SIZE(sem_ctime), PADDING(16), \
           U16(sem_nsems))
#define OLD_SEGMENT(permissions)                                                           \
    STRUCT(VALUE(shm_perm, permissions), INT(shm_segsz), SIZE(shm_atime), SIZE(shm_dtime), \
           SIZE(shm_ctime), U16(shm_cpid), U16(shm_lpid), U16(shm_nattch), PADDING(10))
#define OLD_QUEUE(permissions)                                                           \
    STRUCT(VALUE(msg_perm, permissions), PADDING(8), SIZE(msg_stime), SIZE(msg_rtime),   \
           SIZE(msg_ctime), PADDING(10), U16(msg_qnum), U16(msg_qbytes), U16(msg_lspid), \
           U16(msg_lrpid))

#define STATE(layout, now, then, ...)                                                           \
    {                                                                                           \
        layout(now), ORDER(__VA_ARGS__), .show = show_ipc_state,                                \
                                         .target = TYPE(OLD_##layout(then), ORDER(__VA_ARGS__)) \
    }

static const struct type semaphores =
    STATE(SEMAPHORES, &owner, &old_owner, "sem_perm", "sem_otime", "sem_ctime", "sem_nsems");
static const struct type semaphores_change =
    STATE(SEMAPHORES, &new_owner, &old_new_owner, "sem_perm");
static const struct type segment =
    STATE(SEGMENT, &owner, &old_owner, "shm_perm", "shm_segsz", "shm_cpid", "shm_lpid",
          "shm_nattch", "shm_atime", "shm_dtime", "shm_ctime");
static const struct type segment_change = STATE(SEGMENT, &new_owner, &old_new_owner, "shm_perm");
static const struct type queue =
    STATE(QUEUE, &owner, &old_owner, "msg_perm", "msg_stime", "msg_rtime", "msg_ctime", "msg_qnum",
          "msg_qbytes", "msg_lspid", "msg_lrpid");
static const struct type queue_change =
    STATE(QUEUE, &new_owner, &old_new_owner, "msg_perm", "msg_qbytes");

static const struct type semaphore_limits = {
    STRUCT(INT(semmap), INT(semmni), INT(semmns), INT(semmnu), INT(semmsl), INT(semopm),
           INT(semume), INT(semusz), INT(semvmx), INT(semaem))};
static const struct type segment_limits = {
    STRUCT(SIZE(shmmax), SIZE(shmmin), SIZE(shmmni), SIZE(shmseg), SIZE(shmall))};
static const struct type segment_usage = {STRUCT(INT(used_ids), SIZE(shm_tot), SIZE(shm_rss),
                                                 SIZE(shm_swp), SIZE(swap_attempts),
                                                 SIZE(swap_successes))};
static const struct type queue_limits = {STRUCT(INT(msgpool), INT(msgmap), INT(msgmax), INT(msgmnb),
                                                INT(msgmni), INT(msgssz), INT(msgtql),
                                                U16(msgseg))};
static const struct type operation = {
    STRUCT(U16(sem_num), VALUE(sem_op, &type_short), VALUE(sem_flg, FLAGS_OF(2, operation_flags)))};

static const struct constant semaphore_commands[] = {
    NAMED(0, IPC_RMID),
    COMMAND(1, IPC_SET, IN(arg, &semaphores_change)),
    COMMAND(2, IPC_STAT, OUT(arg, &semaphores)),
    COMMAND(3, IPC_INFO, OUT(arg, &semaphore_limits)),
    COMMAND(11, GETPID, ADDRESS(arg), RESULT(&type_pid)),
    NAMED(12, GETVAL),
    NAMED(13, GETALL),
    NAMED(14, GETNCNT),
    NAMED(15, GETZCNT),
    COMMAND(16, SETVAL, HEX(arg)),
    NAMED(17, SETALL),
    COMMAND(18, SEM_STAT, OUT(arg, &semaphores)),
    COMMAND(19, SEM_INFO, OUT(arg, &semaphore_limits)),
    COMMAND(20, SEM_STAT_ANY, OUT(arg, &semaphores)),
    END("SEM_???"),
};
static const struct constant segment_commands[] = {
    NAMED(0, IPC_RMID),
    COMMAND(1, IPC_SET, IN(buf, &segment_change)),
    COMMAND(2, IPC_STAT, OUT(buf, &segment)),
    COMMAND(3, IPC_INFO, OUT(buf, &segment_limits)),
    NAMED(11, SHM_LOCK),
    NAMED(12, SHM_UNLOCK),
    COMMAND(13, SHM_STAT, OUT(buf, &segment)),
    COMMAND(14, SHM_INFO, OUT(buf, &segment_usage)),
    COMMAND(15, SHM_STAT_ANY, OUT(buf, &segment)),
    END("SHM_???"),
};
static const struct constant queue_commands[] = {
    NAMED(0, IPC_RMID),
    COMMAND(1, IPC_SET, IN(buf, &queue_change)),
    COMMAND(2, IPC_STAT, OUT(buf, &queue)),
    COMMAND(3, IPC_INFO, OUT(buf, &queue_limits)),
    COMMAND(11, MSG_STAT, OUT(buf, &queue)),
    COMMAND(12, MSG_INFO, OUT(buf, &queue_limits)),
    COMMAND(13, MSG_STAT_ANY, OUT(buf, &queue)),
    END("MSG_???"),
};

#define KEY ENUM(key, keys)
#define CREATION(id, table) VALUE(id, TYPE(.size = 4, .constants = (table), .show = show_ipc_flags))
#define CONTROL(position, table)                                                 \
    VALUE(cmd, TYPE(.size = 4, .constants = (table), .show = show_ipc_command)), \
        SWITCH_BITS(position, UINT32_MAX - IPC_WIDE, table)
#define OPERATIONS INT(semid), IN(sops, ARRAY_OF(&operation, 0), LEN_INT(2)), UINT(nsops)
#define MESSAGE(when) VALUE(msgp, MEASURED(when, &type_bytes, 2, show_queued_message)), SIZE(msgsz)

/* This is seen only if the call that it stands for is unknown or cannot be read. */
CALL(ipc, CLASS_IPC, 0, VALUE(call, NAMED_OR_SIGNED(4, subcalls)), RAW(first), RAW(second),
     RAW(third), RAW(ptr), RAW(fifth));

CALL(semget, CLASS_IPC, 0, KEY, INT(nsems), CREATION(semflg, creation_flags));
CALL(semctl, CLASS_IPC, 0, INT(semid), INT(semnum), CONTROL(2, semaphore_commands), ADDRESS(arg));
CALL_WITH(semop, CLASS_IPC, WAITS, (INTERRUPTED(FAILS)), OPERATIONS);
CALL_WITH(semtimedop, CLASS_IPC, WAITS, (INTERRUPTED(FAILS), TIMED(TIMESPEC, 3, -EAGAIN)),
          OPERATIONS, IN(timeout, &type_timespec));
CALL_WITH(semtimedop_time64, CLASS_IPC, WAITS, (INTERRUPTED(FAILS), TIMED(TIMESPEC64, 3, -EAGAIN)),
          OPERATIONS, IN(timeout, &type_timespec64));

CALL(shmget, CLASS_IPC, 0, KEY, SIZE(size), CREATION(shmflg, segment_flags));
CALL(shmctl, CLASS_IPC, 0, INT(shmid), CONTROL(1, segment_commands), ADDRESS(buf));
CALL(shmat, CLASS_IPC | CLASS_MEMORY, 0, INT(shmid), ADDRESS(shmaddr), FLAGS(shmflg, attach_flags),
     RESULT(&type_raw),
     VALUE(ret, IRREGULAR(show_attached_address), .role = ROLE_RESULT, ONLY(I386)));
CALL(shmdt, CLASS_IPC | CLASS_MEMORY, 0, ADDRESS(shmaddr));

CALL(msgget, CLASS_IPC, 0, KEY, CREATION(msgflg, creation_flags));
CALL(msgctl, CLASS_IPC, 0, INT(msqid), CONTROL(1, queue_commands), ADDRESS(buf));
CALL_WITH(msgsnd, CLASS_IPC, MAY_WAIT, (INTERRUPTED(RESTARTS)), INT(msqid), MESSAGE(IN),
          FLAGS(msgflg, queue_flags));
CALL_WITH(msgrcv, CLASS_IPC, MAY_WAIT, (INTERRUPTED(RESTARTS)), INT(msqid), MESSAGE(OUT),
          LONG(msgtyp), FLAGS(msgflg, queue_flags));
