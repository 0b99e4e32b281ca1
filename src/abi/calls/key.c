/* The kernel's keys. */
#include "abi/calls/forms.h"
#include "abi/calls/socket.h"
#include "abi/calls/transfer.h"
#include "abi/row.h"

static const struct constant special_keys[] = {
    NAMED(0xffffffff, KEY_SPEC_THREAD_KEYRING),
    NAMED(0xfffffffe, KEY_SPEC_PROCESS_KEYRING),
    NAMED(0xfffffffd, KEY_SPEC_SESSION_KEYRING),
    NAMED(0xfffffffc, KEY_SPEC_USER_KEYRING),
    NAMED(0xfffffffb, KEY_SPEC_USER_SESSION_KEYRING),
    NAMED(0xfffffffa, KEY_SPEC_GROUP_KEYRING),
    NAMED(0xfffffff9, KEY_SPEC_REQKEY_AUTH_KEY),
    NAMED(0xfffffff8, KEY_SPEC_REQUESTOR_KEYRING),
    END(NULL),
};
static const struct constant default_keyrings[] = {
    NAMED(0xffffffff, KEY_REQKEY_DEFL_NO_CHANGE),     NAMED(0, KEY_REQKEY_DEFL_DEFAULT),
    NAMED(0x1, KEY_REQKEY_DEFL_THREAD_KEYRING),       NAMED(0x2, KEY_REQKEY_DEFL_PROCESS_KEYRING),
    NAMED(0x3, KEY_REQKEY_DEFL_SESSION_KEYRING),      NAMED(0x4, KEY_REQKEY_DEFL_USER_KEYRING),
    NAMED(0x5, KEY_REQKEY_DEFL_USER_SESSION_KEYRING), NAMED(0x6, KEY_REQKEY_DEFL_GROUP_KEYRING),
    NAMED(0x7, KEY_REQKEY_DEFL_REQUESTOR_KEYRING),    END("KEY_REQKEY_DEFL_???"),
};
static const struct constant supported_operations[] = {
    NAMED(0x1, KEYCTL_SUPPORTS_ENCRYPT), NAMED(0x2, KEYCTL_SUPPORTS_DECRYPT),
    NAMED(0x4, KEYCTL_SUPPORTS_SIGN),    NAMED(0x8, KEYCTL_SUPPORTS_VERIFY),
    END("KEYCTL_SUPPORTS_???"),
};
static const struct constant move_flags[] = {
    NAMED(0x1, KEYCTL_MOVE_EXCL),
    END("KEYCTL_MOVE_???"),
};

#define RIGHTS(shift, who)                                                                   \
    NAMED(0x1 << (shift), KEY_##who##_VIEW), NAMED(0x2 << (shift), KEY_##who##_READ),        \
        NAMED(0x4 << (shift), KEY_##who##_WRITE), NAMED(0x8 << (shift), KEY_##who##_SEARCH), \
        NAMED(0x10 << (shift), KEY_##who##_LINK), NAMED(0x20 << (shift), KEY_##who##_SETATTR)

static const struct constant rights[] = {
    RIGHTS(24, POS), RIGHTS(16, USR), RIGHTS(8, GRP), RIGHTS(0, OTH), END("KEY_???"),
};

static const struct type serial = {
    .size = 4, .constants = special_keys, .show = show_named_or_signed};
static const struct type exchange = {
    STRUCT(VALUE(private, &serial), VALUE(prime, &serial), VALUE(base, &serial))};
static const struct type derivation = {STRUCT(STRING(hashname), IN_BYTES(otherinfo, LEN(2)),
                                              UINT(otherinfolen), RESERVED(__spare, 32))};
static const struct type public_key = {STRUCT(FLAGS(supported_ops, supported_operations),
                                              UINT(key_size), U16(max_data_size), U16(max_sig_size),
                                              U16(max_enc_size), U16(max_dec_size), PADDING(40))};
static const struct type transformation = {
    STRUCT(VALUE(key_id, &serial), UINT(in_len), UINT(out_len), PADDING(28))};
static const struct type verification = {
    STRUCT(VALUE(key_id, &serial), UINT(in_len), UINT(in2_len), PADDING(28))};

#define KEY VALUE(key, &serial)
#define KEYRING VALUE(keyring, &serial)
#define PAYLOAD IN_BYTES(payload, LEN(3)), SIZE(plen)
#define TEXT OUT(buffer, TYPE(TYPE_BYTES, .style = TEXT_NO_FINAL_NUL), LEN_RESULT(3)), SIZE(buflen)
#define DATA OUT_BYTES(buffer, LEN_RESULT(3)), SIZE(buflen)
#define OPERAND(id, when, offset) \
    VALUE(id, MEASURED(when, &type_bytes, 1, show_per_member, .count = (offset)))
#define TRANSFORMATION \
    IN(params, &transformation), STRING(info), OPERAND(in, IN, 4), OPERAND(out, OUT, 8)

static const struct constant operations[] = {
    COMMAND(0, KEYCTL_GET_KEYRING_ID, KEY, INT(create)),
    COMMAND(1, KEYCTL_JOIN_SESSION_KEYRING, STRING(name)),
    COMMAND(2, KEYCTL_UPDATE, KEY, PAYLOAD),
    COMMAND(3, KEYCTL_REVOKE, KEY),
    COMMAND(4, KEYCTL_CHOWN, KEY, ID(uid), ID(gid)),
    COMMAND(5, KEYCTL_SETPERM, KEY, FLAGS(perm, rights)),
    COMMAND(6, KEYCTL_DESCRIBE, KEY, TEXT),
    COMMAND(7, KEYCTL_CLEAR, KEYRING),
    COMMAND(8, KEYCTL_LINK, KEY, KEYRING),
    COMMAND(9, KEYCTL_UNLINK, KEY, KEYRING),
    COMMAND(10, KEYCTL_SEARCH, KEYRING, STRING(type), STRING(description),
            VALUE(dest_keyring, &serial)),
    COMMAND(11, KEYCTL_READ, KEY, DATA),
    COMMAND(12, KEYCTL_INSTANTIATE, KEY, PAYLOAD, KEYRING),
    COMMAND(13, KEYCTL_NEGATE, KEY, UINT(timeout), KEYRING),
    COMMAND(14, KEYCTL_SET_REQKEY_KEYRING, ENUM(reqkey_defl, default_keyrings)),
    COMMAND(15, KEYCTL_SET_TIMEOUT, KEY, UINT(timeout)),
    COMMAND(16, KEYCTL_ASSUME_AUTHORITY, KEY),
    COMMAND(17, KEYCTL_GET_SECURITY, KEY, TEXT),
    COMMAND(18, KEYCTL_SESSION_TO_PARENT, NO_ARGUMENTS),
    COMMAND(19, KEYCTL_REJECT, KEY, UINT(timeout), VALUE(error, SHOWN_BY(4, show_socket_error)),
            KEYRING),
    COMMAND(20, KEYCTL_INSTANTIATE_IOV, KEY, IN(payload, &type_iovecs, LEN_INT(3)), UINT(ioc),
            KEYRING),
    COMMAND(21, KEYCTL_INVALIDATE, KEY),
    COMMAND(22, KEYCTL_GET_PERSISTENT, ID(uid), KEYRING),
    COMMAND(23, KEYCTL_DH_COMPUTE, IN(params, &exchange), DATA, IN(kdf, &derivation)),
    COMMAND(24, KEYCTL_PKEY_QUERY, KEY, RAW(reserved), STRING(info), OUT(result, &public_key)),
    COMMAND(25, KEYCTL_PKEY_ENCRYPT, TRANSFORMATION),
    COMMAND(26, KEYCTL_PKEY_DECRYPT, TRANSFORMATION),
    COMMAND(27, KEYCTL_PKEY_SIGN, TRANSFORMATION),
    COMMAND(28, KEYCTL_PKEY_VERIFY, IN(params, &verification), STRING(info), OPERAND(in, IN, 4),
            OPERAND(in2, IN, 8)),
    COMMAND(29, KEYCTL_RESTRICT_KEYRING, KEYRING, STRING(type), STRING(restriction)),
    COMMAND(30, KEYCTL_MOVE, KEY, VALUE(from_keyring, &serial), VALUE(to_keyring, &serial),
            FLAGS(flags, move_flags)),
    COMMAND(31, KEYCTL_CAPABILITIES,
            OUT(buffer, ARRAY_OF(TYPE(.format = FORMAT_HEX, .size = 1), 0), LEN_RESULT(2)),
            SIZE(buflen)),
    COMMAND(32, KEYCTL_WATCH_KEY, KEY, FD(watch_queue_fd), INT(watch_id)),
    END("KEYCTL_???"),
};

CALL(add_key, 0, 0, STRING(type), STRING(description), PAYLOAD, KEYRING);
CALL(request_key, 0, 0, STRING(type), STRING(description), STRING(callout_info), KEYRING);
CALL(keyctl, 0, 0, ENUM(operation, operations), SWITCH(0, operations), RAW(arg2), RAW(arg3),
     RAW(arg4), RAW(arg5));
