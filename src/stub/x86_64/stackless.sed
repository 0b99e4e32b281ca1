# Rewrites the compiler's assembly of the stub so that it needs no stack. Its functions call
# nothing and reach their variables through rbp, which entry.S points into the thread's slot. That
# file also saves every register, so prologues and epilogues can go.
s/[[:space:]]*#.*//
/^[[:space:]]*(push|pop)q?[[:space:]]+%r(bx|bp|1[2-5]|ax)$/d
/^[[:space:]]*movq?[[:space:]]+%rsp, *%rbp$/d
/^[[:space:]]*(add|sub)q?[[:space:]]+\$-?[0-9]+, *%rsp$/d
/^[[:space:]]*leaq?[[:space:]]+-?[0-9]+\(%rbp\), *%rsp$/d
/^[[:space:]]*leaveq?$/d
s/^[[:space:]]*retq?$/\tjmp stub_return/
# The direction flag is the program's too.
s/.*(%[re]sp|^[[:space:]]*(call|push|pop|ret|rep|(movs|stos|lods)[bwlq]$)).*/\t.error "the stub may use no stack and no string instruction"/
