/* System V IPC and POSIX message queues. */
#include "abi/row.h"

CALL(ipc, CLASS_IPC, 0, UNTYPED(6));
CALL(semctl, CLASS_IPC, 0, UNTYPED(4));
CALL(semget, CLASS_IPC, 0, UNTYPED(3));
CALL(semop, CLASS_IPC, WAITS, UNTYPED(3));
CALL(semtimedop, CLASS_IPC, WAITS, UNTYPED(4));
CALL(semtimedop_time64, CLASS_IPC, WAITS, UNTYPED(4));
CALL(shmat, CLASS_IPC | CLASS_MEMORY, 0, UNTYPED(3));
CALL(shmctl, CLASS_IPC, 0, UNTYPED(3));
CALL(shmdt, CLASS_IPC | CLASS_MEMORY, 0, UNTYPED(1));
CALL(shmget, CLASS_IPC, 0, UNTYPED(3));
CALL(msgctl, CLASS_IPC, 0, UNTYPED(3));
CALL(msgget, CLASS_IPC, 0, UNTYPED(2));
CALL(msgrcv, CLASS_IPC, 0, UNTYPED(5));
CALL(msgsnd, CLASS_IPC, 0, UNTYPED(4));
CALL(mq_getsetattr, CLASS_DESC, 0, UNTYPED(3));
CALL(mq_notify, CLASS_DESC, 0, UNTYPED(2));
CALL(mq_open, CLASS_DESC, RETURNS_FD, UNTYPED(4));
CALL(mq_timedreceive, CLASS_DESC, 0, UNTYPED(5));
CALL(mq_timedreceive_time64, CLASS_DESC, 0, UNTYPED(5));
CALL(mq_timedsend, CLASS_DESC, 0, UNTYPED(5));
CALL(mq_timedsend_time64, CLASS_DESC, 0, UNTYPED(5));
CALL(mq_unlink, 0, 0, UNTYPED(1));
