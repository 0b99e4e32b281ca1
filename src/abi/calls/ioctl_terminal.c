/* Requests to terminals, and those that any descriptor takes, which share their numbers. */
#include "abi/calls/forms.h"
#include "abi/calls/ioctl.h"
#include "abi/row.h"

static const struct constant input_modes[] = {
    NAMED(0x1, IGNBRK),   NAMED(0x2, BRKINT),     NAMED(0x4, IGNPAR),   NAMED(0x8, PARMRK),
    NAMED(0x10, INPCK),   NAMED(0x20, ISTRIP),    NAMED(0x40, INLCR),   NAMED(0x80, IGNCR),
    NAMED(0x100, ICRNL),  NAMED(0x200, IUCLC),    NAMED(0x400, IXON),   NAMED(0x800, IXANY),
    NAMED(0x1000, IXOFF), NAMED(0x2000, IMAXBEL), NAMED(0x4000, IUTF8), END(NULL),
};
static const struct constant output_modes[] = {
    FIELD(0x100, 0, NL0),
    FIELD(0x100, 0x100, NL1),
    FIELD(0x600, 0, CR0),
    FIELD(0x600, 0x200, CR1),
    FIELD(0x600, 0x400, CR2),
    FIELD(0x600, 0x600, CR3),
    FIELD(0x1800, 0, TAB0),
    FIELD(0x1800, 0x800, TAB1),
    FIELD(0x1800, 0x1000, TAB2),
    FIELD(0x1800, 0x1800, XTABS),
    FIELD(0x2000, 0, BS0),
    FIELD(0x2000, 0x2000, BS1),
    FIELD(0x4000, 0, VT0),
    FIELD(0x4000, 0x4000, VT1),
    FIELD(0x8000, 0, FF0),
    FIELD(0x8000, 0x8000, FF1),
    NAMED(0x1, OPOST),
    NAMED(0x2, OLCUC),
    NAMED(0x4, ONLCR),
    NAMED(0x8, OCRNL),
    NAMED(0x10, ONOCR),
    NAMED(0x20, ONLRET),
    NAMED(0x40, OFILL),
    NAMED(0x80, OFDEL),
    END(NULL),
};
static const struct constant control_modes[] = {
    FIELD(0x100f, 0, B0),
    FIELD(0x100f, 0x1, B50),
    FIELD(0x100f, 0x2, B75),
    FIELD(0x100f, 0x3, B110),
    FIELD(0x100f, 0x4, B134),
    FIELD(0x100f, 0x5, B150),
    FIELD(0x100f, 0x6, B200),
    FIELD(0x100f, 0x7, B300),
    FIELD(0x100f, 0x8, B600),
    FIELD(0x100f, 0x9, B1200),
    FIELD(0x100f, 0xa, B1800),
    FIELD(0x100f, 0xb, B2400),
    FIELD(0x100f, 0xc, B4800),
    FIELD(0x100f, 0xd, B9600),
    FIELD(0x100f, 0xe, B19200),
    FIELD(0x100f, 0xf, B38400),
    FIELD(0x100f, 0x1000, BOTHER),
    FIELD(0x100f, 0x1001, B57600),
    FIELD(0x100f, 0x1002, B115200),
    FIELD(0x100f, 0x1003, B230400),
    FIELD(0x100f, 0x1004, B460800),
    FIELD(0x100f, 0x1005, B500000),
    FIELD(0x100f, 0x1006, B576000),
    FIELD(0x100f, 0x1007, B921600),
    FIELD(0x100f, 0x1008, B1000000),
    FIELD(0x100f, 0x1009, B1152000),
    FIELD(0x100f, 0x100a, B1500000),
    FIELD(0x100f, 0x100b, B2000000),
    FIELD(0x100f, 0x100c, B2500000),
    FIELD(0x100f, 0x100d, B3000000),
    FIELD(0x100f, 0x100e, B3500000),
    FIELD(0x100f, 0x100f, B4000000),
    FIELD(0x30, 0, CS5),
    FIELD(0x30, 0x10, CS6),
    FIELD(0x30, 0x20, CS7),
    FIELD(0x30, 0x30, CS8),
    NAMED(0x40, CSTOPB),
    NAMED(0x80, CREAD),
    NAMED(0x100, PARENB),
    NAMED(0x200, PARODD),
    NAMED(0x400, HUPCL),
    NAMED(0x800, CLOCAL),
    NAMED(0x40000000, CMSPAR),
    NAMED(0x80000000, CRTSCTS),
    END(NULL),
};
static const struct constant local_modes[] = {
    NAMED(0x1, ISIG),
    NAMED(0x2, ICANON),
    NAMED(0x4, XCASE),
    NAMED(0x8, ECHO),
    NAMED(0x10, ECHOE),
    NAMED(0x20, ECHOK),
    NAMED(0x40, ECHONL),
    NAMED(0x80, NOFLSH),
    NAMED(0x8000, IEXTEN),
    NAMED(0x200, ECHOCTL),
    NAMED(0x400, ECHOPRT),
    NAMED(0x800, ECHOKE),
    NAMED(0x1000, FLUSHO),
    NAMED(0x4000, PENDIN),
    NAMED(0x100, TOSTOP),
    NAMED(0x10000, EXTPROC),
    END(NULL),
};
static const struct constant control_characters[] = {
    NAMED(0, VINTR),     NAMED(1, VQUIT),     NAMED(2, VERASE),   NAMED(3, VKILL),
    NAMED(4, VEOF),      NAMED(5, VTIME),     NAMED(6, VMIN),     NAMED(7, VSWTC),
    NAMED(8, VSTART),    NAMED(9, VSTOP),     NAMED(10, VSUSP),   NAMED(11, VEOL),
    NAMED(12, VREPRINT), NAMED(13, VDISCARD), NAMED(14, VWERASE), NAMED(15, VLNEXT),
    NAMED(16, VEOL2),    END(NULL),
};
static const struct constant disciplines[] = {
    NAMED(0, N_TTY),           NAMED(1, N_SLIP),
    NAMED(2, N_MOUSE),         NAMED(3, N_PPP),
    NAMED(4, N_STRIP),         NAMED(5, N_AX25),
    NAMED(6, N_X25),           NAMED(7, N_6PACK),
    NAMED(8, N_MASC),          NAMED(9, N_R3964),
    NAMED(10, N_PROFIBUS_FDL), NAMED(11, N_IRDA),
    NAMED(12, N_SMSBLOCK),     NAMED(13, N_HDLC),
    NAMED(14, N_SYNC_PPP),     NAMED(15, N_HCI),
    NAMED(16, N_GIGASET_M101), NAMED(17, N_SLCAN),
    NAMED(18, N_PPS),          NAMED(19, N_V253),
    NAMED(20, N_CAIF),         NAMED(21, N_GSM0710),
    NAMED(22, N_TI_WL),        NAMED(23, N_TRACESINK),
    NAMED(24, N_TRACEROUTER),  NAMED(25, N_NCI),
    NAMED(26, N_SPEAKUP),      NAMED(27, N_NULL),
    NAMED(28, N_MCTP),         NAMED(29, N_DEVELOPMENT),
    NAMED(30, N_CAN327),       END("N_???"),
};
static const struct constant flow_actions[] = {
    NAMED(0, TCOOFF), NAMED(1, TCOON), NAMED(2, TCIOFF), NAMED(3, TCION), END("TC???"),
};
static const struct constant queues[] = {
    NAMED(0, TCIFLUSH),
    NAMED(1, TCOFLUSH),
    NAMED(2, TCIOFLUSH),
    END("TC???"),
};
static const struct constant modem_lines[] = {
    NAMED(0x1, TIOCM_LE),      NAMED(0x2, TIOCM_DTR),     NAMED(0x4, TIOCM_RTS),
    NAMED(0x8, TIOCM_ST),      NAMED(0x10, TIOCM_SR),     NAMED(0x20, TIOCM_CTS),
    NAMED(0x40, TIOCM_CAR),    NAMED(0x80, TIOCM_RNG),    NAMED(0x100, TIOCM_DSR),
    NAMED(0x2000, TIOCM_OUT1), NAMED(0x4000, TIOCM_OUT2), NAMED(0x8000, TIOCM_LOOP),
    END("TIOCM_???"),
};

#define MODES(id, table) \
    VALUE(id, TYPE(.size = 4, .constants = (table), .show = show_terminal_flags))
#define TERMIOS                                                                               \
    MODES(c_iflag, input_modes), MODES(c_oflag, output_modes), MODES(c_cflag, control_modes), \
        MODES(c_lflag, local_modes), VALUE(c_line, ENUM_OF(1, disciplines), VERBOSE),         \
        VALUE(c_cc, INDEXED(19, &type_hex8, control_characters), VERBOSE)

static const struct type termios = {STRUCT(TERMIOS)};
static const struct type termios2 = {
    STRUCT(TERMIOS, UINT(c_ispeed, VERBOSE), UINT(c_ospeed, VERBOSE))};

#define SHORT_MODES(id, table) \
    VALUE(id, TYPE(.size = 2, .constants = (table), .show = show_terminal_flags))

static const struct type termio = {
    STRUCT(SHORT_MODES(c_iflag, input_modes), SHORT_MODES(c_oflag, output_modes),
           SHORT_MODES(c_cflag, control_modes), SHORT_MODES(c_lflag, local_modes),
           VALUE(c_line, ENUM_OF(1, disciplines), VERBOSE),
           VALUE(c_cc, INDEXED(8, &type_hex8, control_characters), VERBOSE))};
static const struct type winsize = {
    STRUCT(U16(ws_row), U16(ws_col), U16(ws_xpixel), U16(ws_ypixel))};

const struct constant ioctl_terminal_requests[] = {
    COMMAND(0x5401, TCGETS, OUT(arg, &termios)),
    COMMAND(0x5402, TCSETS, IN(arg, &termios)),
    COMMAND(0x5403, TCSETSW, IN(arg, &termios)),
    COMMAND(0x5404, TCSETSF, IN(arg, &termios)),
    COMMAND(0x5405, TCGETA, OUT(arg, &termio)),
    COMMAND(0x5406, TCSETA, IN(arg, &termio)),
    COMMAND(0x5407, TCSETAW, IN(arg, &termio)),
    COMMAND(0x5408, TCSETAF, IN(arg, &termio)),
    COMMAND(0x5409, TCSBRK, INT(arg)),
    COMMAND(0x540a, TCXONC, ENUM(arg, flow_actions)),
    COMMAND(0x540b, TCFLSH, ENUM(arg, queues)),
    COMMAND(0x540c, TIOCEXCL, NO_ARGUMENTS),
    COMMAND(0x540d, TIOCNXCL, NO_ARGUMENTS),
    COMMAND(0x540e, TIOCSCTTY, INT(arg)),
    COMMAND(0x540f, TIOCGPGRP, OUT(arg, &type_pid)),
    COMMAND(0x5410, TIOCSPGRP, IN(arg, &type_pid)),
    COMMAND(0x5411, TIOCOUTQ, OUT(arg, &type_int)),
    COMMAND(0x5412, TIOCSTI, IN(arg, TYPE(TYPE_BYTES, .count = 1))),
    COMMAND(0x5413, TIOCGWINSZ, OUT(arg, &winsize)),
    COMMAND(0x5414, TIOCSWINSZ, IN(arg, &winsize)),
    COMMAND(0x5415, TIOCMGET, OUT(arg, FLAGS_OF(4, modem_lines))),
    COMMAND(0x5416, TIOCMBIS, IN(arg, FLAGS_OF(4, modem_lines))),
    COMMAND(0x5417, TIOCMBIC, IN(arg, FLAGS_OF(4, modem_lines))),
    COMMAND(0x5418, TIOCMSET, IN(arg, FLAGS_OF(4, modem_lines))),
    COMMAND(0x5419, TIOCGSOFTCAR, OUT(arg, &type_int)),
    COMMAND(0x541a, TIOCSSOFTCAR, IN(arg, &type_int)),
    COMMAND(0x541b, FIONREAD, OUT(arg, &type_int)),
    COMMAND(0x541d, TIOCCONS, NO_ARGUMENTS),
    COMMAND(0x5420, TIOCPKT, IN(arg, &type_int)),
    COMMAND(0x5421, FIONBIO, IN(arg, &type_int)),
    COMMAND(0x5422, TIOCNOTTY, NO_ARGUMENTS),
    COMMAND(0x5423, TIOCSETD, IN(arg, &type_int)),
    COMMAND(0x5424, TIOCGETD, OUT(arg, &type_int)),
    COMMAND(0x5425, TCSBRKP, INT(arg)),
    COMMAND(0x5427, TIOCSBRK, NO_ARGUMENTS),
    COMMAND(0x5428, TIOCCBRK, NO_ARGUMENTS),
    COMMAND(0x5429, TIOCGSID, OUT(arg, &type_pid)),
    COMMAND(0x5437, TIOCVHANGUP, NO_ARGUMENTS),
    COMMAND(0x5441, TIOCGPTPEER, RAW(arg), RESULT(&type_fd)),
    COMMAND(0x5450, FIONCLEX, NO_ARGUMENTS),
    COMMAND(0x5451, FIOCLEX, NO_ARGUMENTS),
    COMMAND(0x5452, FIOASYNC, IN(arg, &type_int)),
    COMMAND(0x5456, TIOCGLCKTRMIOS, OUT(arg, &termios)),
    COMMAND(0x5457, TIOCSLCKTRMIOS, IN(arg, &termios)),
    COMMAND(0x40045431, TIOCSPTLCK, IN(arg, &type_int)),
    COMMAND(0x40045436, TIOCSIG, SIGNAL(arg)),
    COMMAND(0x402c542b, TCSETS2, IN(arg, &termios2)),
    COMMAND(0x402c542c, TCSETSW2, IN(arg, &termios2)),
    COMMAND(0x402c542d, TCSETSF2, IN(arg, &termios2)),
    COMMAND(0x80045430, TIOCGPTN, OUT(arg, &type_int)),
    COMMAND(0x80045432, TIOCGDEV, OUT(arg, &type_uint)),
    COMMAND(0x80045438, TIOCGPKT, OUT(arg, &type_int)),
    COMMAND(0x80045439, TIOCGPTLCK, OUT(arg, &type_int)),
    COMMAND(0x80045440, TIOCGEXCL, OUT(arg, &type_int)),
    COMMAND(0x802c542a, TCGETS2, OUT(arg, &termios2)),
    END(NULL),
};
