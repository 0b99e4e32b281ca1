/* Requests to the event devices of keyboards, mice and the like. */
#include "abi/calls/exchange.h"
#include "abi/calls/forms.h"
#include "abi/calls/ioctl.h"
#include "abi/calls/time.h"
#include "abi/row.h"

const struct constant input_event_kinds[] = {
    NAMED(0, EV_SYN),  NAMED(1, EV_KEY), NAMED(2, EV_REL),  NAMED(3, EV_ABS),
    NAMED(4, EV_MSC),  NAMED(5, EV_SW),  NAMED(17, EV_LED), NAMED(18, EV_SND),
    NAMED(20, EV_REP), NAMED(21, EV_FF), NAMED(22, EV_PWR), END("EV_???"),
};
const struct constant input_axes[] = {
    NAMED(0, ABS_X),
    NAMED(1, ABS_Y),
    NAMED(2, ABS_Z),
    NAMED(3, ABS_RX),
    NAMED(4, ABS_RY),
    NAMED(5, ABS_RZ),
    NAMED(6, ABS_THROTTLE),
    NAMED(7, ABS_RUDDER),
    NAMED(8, ABS_WHEEL),
    NAMED(9, ABS_GAS),
    NAMED(10, ABS_BRAKE),
    NAMED(16, ABS_HAT0X),
    NAMED(17, ABS_HAT0Y),
    NAMED(18, ABS_HAT1X),
    NAMED(19, ABS_HAT1Y),
    NAMED(20, ABS_HAT2X),
    NAMED(21, ABS_HAT2Y),
    NAMED(22, ABS_HAT3X),
    NAMED(23, ABS_HAT3Y),
    NAMED(24, ABS_PRESSURE),
    NAMED(25, ABS_DISTANCE),
    NAMED(26, ABS_TILT_X),
    NAMED(27, ABS_TILT_Y),
    NAMED(28, ABS_TOOL_WIDTH),
    NAMED(32, ABS_VOLUME),
    NAMED(33, ABS_PROFILE),
    NAMED(40, ABS_MISC),
    NAMED(46, ABS_RESERVED),
    NAMED(47, ABS_MT_SLOT),
    NAMED(48, ABS_MT_TOUCH_MAJOR),
    NAMED(49, ABS_MT_TOUCH_MINOR),
    NAMED(50, ABS_MT_WIDTH_MAJOR),
    NAMED(51, ABS_MT_WIDTH_MINOR),
    NAMED(52, ABS_MT_ORIENTATION),
    NAMED(53, ABS_MT_POSITION_X),
    NAMED(54, ABS_MT_POSITION_Y),
    NAMED(55, ABS_MT_TOOL_TYPE),
    NAMED(56, ABS_MT_BLOB_ID),
    NAMED(57, ABS_MT_TRACKING_ID),
    NAMED(58, ABS_MT_PRESSURE),
    NAMED(59, ABS_MT_DISTANCE),
    NAMED(60, ABS_MT_TOOL_X),
    NAMED(61, ABS_MT_TOOL_Y),
    END("ABS_???"),
};
static const struct constant motions[] = {
    NAMED(0, REL_X),
    NAMED(1, REL_Y),
    NAMED(2, REL_Z),
    NAMED(3, REL_RX),
    NAMED(4, REL_RY),
    NAMED(5, REL_RZ),
    NAMED(6, REL_HWHEEL),
    NAMED(7, REL_DIAL),
    NAMED(8, REL_WHEEL),
    NAMED(9, REL_MISC),
    NAMED(10, REL_RESERVED),
    NAMED(11, REL_WHEEL_HI_RES),
    NAMED(12, REL_HWHEEL_HI_RES),
    END("REL_???"),
};
static const struct constant others[] = {
    NAMED(0, MSC_SERIAL), NAMED(1, MSC_PULSELED),  NAMED(2, MSC_GESTURE), NAMED(3, MSC_RAW),
    NAMED(4, MSC_SCAN),   NAMED(5, MSC_TIMESTAMP), END("MSC_???"),
};
static const struct constant switches[] = {
    NAMED(0, SW_LID),
    NAMED(1, SW_TABLET_MODE),
    NAMED(2, SW_HEADPHONE_INSERT),
    NAMED(3, SW_RFKILL_ALL),
    NAMED(4, SW_MICROPHONE_INSERT),
    NAMED(5, SW_DOCK),
    NAMED(6, SW_LINEOUT_INSERT),
    NAMED(7, SW_JACK_PHYSICAL_INSERT),
    NAMED(8, SW_VIDEOOUT_INSERT),
    NAMED(9, SW_CAMERA_LENS_COVER),
    NAMED(10, SW_KEYPAD_SLIDE),
    NAMED(11, SW_FRONT_PROXIMITY),
    NAMED(12, SW_ROTATE_LOCK),
    NAMED(13, SW_LINEIN_INSERT),
    NAMED(14, SW_MUTE_DEVICE),
    NAMED(15, SW_PEN_INSERTED),
    NAMED(16, SW_MACHINE_COVER),
    END("SW_???"),
};
static const struct constant lights[] = {
    NAMED(0, LED_NUML), NAMED(1, LED_CAPSL), NAMED(2, LED_SCROLLL),   NAMED(3, LED_COMPOSE),
    NAMED(4, LED_KANA), NAMED(5, LED_SLEEP), NAMED(6, LED_SUSPEND),   NAMED(7, LED_MUTE),
    NAMED(8, LED_MISC), NAMED(9, LED_MAIL),  NAMED(10, LED_CHARGING), END("LED_???"),
};
static const struct constant sounds[] = {
    NAMED(0, SND_CLICK),
    NAMED(1, SND_BELL),
    NAMED(2, SND_TONE),
    END("SND_???"),
};
static const struct constant effects[] = {
    NAMED(80, FF_RUMBLE),     NAMED(81, FF_PERIODIC), NAMED(82, FF_CONSTANT),
    NAMED(83, FF_SPRING),     NAMED(84, FF_FRICTION), NAMED(85, FF_DAMPER),
    NAMED(86, FF_INERTIA),    NAMED(87, FF_RAMP),     NAMED(88, FF_SQUARE),
    NAMED(89, FF_TRIANGLE),   NAMED(90, FF_SINE),     NAMED(91, FF_SAW_UP),
    NAMED(92, FF_SAW_DOWN),   NAMED(93, FF_CUSTOM),   NAMED(96, FF_GAIN),
    NAMED(97, FF_AUTOCENTER), END("FF_???"),
};
static const struct constant properties[] = {
    NAMED(0, INPUT_PROP_POINTER),       NAMED(1, INPUT_PROP_DIRECT),
    NAMED(2, INPUT_PROP_BUTTONPAD),     NAMED(3, INPUT_PROP_SEMI_MT),
    NAMED(4, INPUT_PROP_TOPBUTTONPAD),  NAMED(5, INPUT_PROP_POINTING_STICK),
    NAMED(6, INPUT_PROP_ACCELEROMETER), END("INPUT_PROP_???"),
};
static const struct constant buses[] = {
    NAMED(1, BUS_PCI),          NAMED(2, BUS_ISAPNP),    NAMED(3, BUS_USB),
    NAMED(4, BUS_HIL),          NAMED(5, BUS_BLUETOOTH), NAMED(6, BUS_VIRTUAL),
    NAMED(16, BUS_ISA),         NAMED(17, BUS_I8042),    NAMED(18, BUS_XTKBD),
    NAMED(19, BUS_RS232),       NAMED(20, BUS_GAMEPORT), NAMED(21, BUS_PARPORT),
    NAMED(22, BUS_AMIGA),       NAMED(23, BUS_ADB),      NAMED(24, BUS_I2C),
    NAMED(25, BUS_HOST),        NAMED(26, BUS_GSC),      NAMED(27, BUS_ATARI),
    NAMED(28, BUS_SPI),         NAMED(29, BUS_RMI),      NAMED(30, BUS_CEC),
    NAMED(31, BUS_INTEL_ISHTP), NAMED(32, BUS_AMD_SFH),  END("BUS_???"),
};
static const struct constant keymap_flags[] = {
    NAMED(0x1, INPUT_KEYMAP_BY_INDEX),
    END("INPUT_KEYMAP_???"),
};

#define EFFECT(...)                                                     \
    STRUCT(VALUE(type, ENUM_OF(2, effects)), SHORT(id), U16(direction), \
           VALUE(trigger, TYPE(STRUCT(U16(button), U16(interval)))),    \
           VALUE(replay, TYPE(STRUCT(U16(length), U16(delay)))), PADDING(2), __VA_ARGS__)
#define EFFECT_WITH(id, ...) TYPE(EFFECT(VALUE(id, TYPE(STRUCT(__VA_ARGS__)))))
#define ENVELOPE VALUE(envelope, &envelope)

static const struct type envelope = {
    STRUCT(U16(attack_length), U16(attack_level), U16(fade_length), U16(fade_level))};
static const struct type condition = {STRUCT(U16(right_saturation), U16(left_saturation),
                                             SHORT(right_coeff), SHORT(left_coeff), U16(deadband),
                                             SHORT(center))};
static const struct type conditions = {EFFECT(VALUE(condition, ARRAY_OF(&condition, 2)))};

static const struct constant effect_forms[] = {
    VARIANT(UINT16_MAX, 0x50, FF_RUMBLE,
            EFFECT_WITH(rumble, U16(strong_magnitude), U16(weak_magnitude))),
    VARIANT(UINT16_MAX, 0x51, FF_PERIODIC,
            EFFECT_WITH(periodic, VALUE(waveform, ENUM_OF(2, effects)), U16(period),
                        SHORT(magnitude), SHORT(offset), U16(phase), ENVELOPE, UINT(custom_len),
                        ADDRESS(custom_data))),
    VARIANT(UINT16_MAX, 0x52, FF_CONSTANT, EFFECT_WITH(constant, SHORT(level), ENVELOPE)),
    VARIANT(UINT16_MAX, 0x53, FF_SPRING, &conditions),
    VARIANT(UINT16_MAX, 0x54, FF_FRICTION, &conditions),
    VARIANT(UINT16_MAX, 0x55, FF_DAMPER, &conditions),
    VARIANT(UINT16_MAX, 0x56, FF_INERTIA, &conditions),
    VARIANT(UINT16_MAX, 0x57, FF_RAMP,
            EFFECT_WITH(ramp, SHORT(start_level), SHORT(end_level), ENVELOPE)),
    END(NULL),
};

static const struct type effect = {EFFECT(PADDING(28), PADDING(4, ONLY(WIDE))),
                                   BY_MEMBER(0, effect_forms)};
static const struct type identity = {
    STRUCT(VALUE(bustype, ENUM_OF(2, buses)), HEX16(vendor), HEX16(product), HEX16(version))};
static const struct type axis = {
    STRUCT(INT(value), INT(minimum), INT(maximum), INT(fuzz), INT(flat), INT(resolution))};
static const struct type keymap_entry = {
    STRUCT(VALUE(flags, FLAGS_OF(1, keymap_flags)), U8(len), U16(index), ENUM(keycode, input_keys),
           VALUE(scancode, ARRAY_OF(&type_hex8, 32), VERBOSE))};
static const struct type mask = {
    STRUCT(ENUM(type, input_event_kinds), UINT(codes_size), VALUE(codes_ptr, &type_address64))};
static const struct type pair = {.kind = TYPE_ARRAY, .target = &type_uint, .count = 2};
static const struct type slots = {.kind = TYPE_ARRAY, .target = &type_int};

const struct constant ioctl_input_requests[] = {
    COMMAND(0x80044501, EVIOCGVERSION, OUT(arg, &type_hex)),
    COMMAND(0x80084502, EVIOCGID, OUT(arg, &identity)),
    COMMAND(0x80084503, EVIOCGREP, OUT(arg, &pair)),
    COMMAND(0x40084503, EVIOCSREP, IN(arg, &pair)),
    COMMAND(0x80084504, EVIOCGKEYCODE, ANSWERED(arg, &pair)),
    COMMAND(0x40084504, EVIOCSKEYCODE, IN(arg, &pair)),
    COMMAND(0x80284504, EVIOCGKEYCODE_V2, ANSWERED(arg, &keymap_entry)),
    COMMAND(0x40284504, EVIOCSKEYCODE_V2, IN(arg, &keymap_entry)),
    COMMAND(0x402c4580, EVIOCSFF, ANSWERED(arg, &effect)),
    COMMAND(0x40304580, EVIOCSFF, ANSWERED(arg, &effect)),
    COMMAND(0x40044581, EVIOCRMFF, INT(arg)),
    COMMAND(0x80044584, EVIOCGEFFECTS, OUT(arg, &type_int)),
    COMMAND(0x40044590, EVIOCGRAB, SIZE(arg)),
    COMMAND(0x40044591, EVIOCREVOKE, SIZE(arg)),
    COMMAND(0x80104592, EVIOCGMASK, IN(arg, &mask)),
    COMMAND(0x40104593, EVIOCSMASK, IN(arg, &mask)),
    COMMAND(0x400445a0, EVIOCSCLOCKID, IN(arg, ENUM_OF(4, clock_ids))),
    END(NULL),
};

/* The result is the number of bytes, and always less than the request's own number. */
#define TEXT OUT(arg, TYPE(TYPE_BYTES, .style = TEXT_NO_FINAL_NUL), LEN_RESULT(1))
#define BITS(table)                                                                        \
    OUT(arg, TYPE(TYPE_BLOB, .count = 128, .constants = (table), .show = show_named_bits), \
        LEN_RESULT(1))

const struct constant ioctl_input_queries[] = {
    COMMAND(0x80004506, EVIOCGNAME, TEXT),
    COMMAND(0x80004507, EVIOCGPHYS, TEXT),
    COMMAND(0x80004508, EVIOCGUNIQ, TEXT),
    COMMAND(0x80004509, EVIOCGPROP, BITS(properties)),
    COMMAND(0x8000450a, EVIOCGMTSLOTS,
            VALUE(arg, TYPE(TYPE_IRREGULAR, .members = MEMBERS(VALUE(answer, &slots, ANSWER)),
                            .show = show_request_sized))),
    COMMAND(0x80004518, EVIOCGKEY, BITS(input_keys)),
    COMMAND(0x80004519, EVIOCGLED, BITS(lights)),
    COMMAND(0x8000451a, EVIOCGSND, BITS(sounds)),
    COMMAND(0x8000451b, EVIOCGSW, BITS(switches)),
    COMMAND(0x80004520, EVIOCGBIT, BITS(input_event_kinds)),
    COMMAND(0x80004521, EVIOCGBIT, BITS(input_keys)),
    COMMAND(0x80004522, EVIOCGBIT, BITS(motions)),
    COMMAND(0x80004523, EVIOCGBIT, BITS(input_axes)),
    COMMAND(0x80004524, EVIOCGBIT, BITS(others)),
    COMMAND(0x80004525, EVIOCGBIT, BITS(switches)),
    COMMAND(0x80004531, EVIOCGBIT, BITS(lights)),
    COMMAND(0x80004532, EVIOCGBIT, BITS(sounds)),
    COMMAND(0x80004535, EVIOCGBIT, BITS(effects)),
    END(NULL),
};
const struct constant ioctl_axis_requests[] = {
    COMMAND(0x401845c0, EVIOCSABS, IN(arg, &axis)),
    COMMAND(0x80184540, EVIOCGABS, OUT(arg, &axis)),
    END(NULL),
};
