/* The paths that the loader and the C library try in the course of any program's start. */
#ifndef MODEL_PROBING_H
#define MODEL_PROBING_H

enum probing {
    PROBING_NONE,
    PROBING_OPTIONAL, /* a locale, a catalogue of messages, or a setting of the loader's */
    PROBING_LIBRARY,  /* harmless only if the library is then found elsewhere */
};

enum probing probing_of(const char *path);

#endif
