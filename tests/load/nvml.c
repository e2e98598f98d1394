/* A stand-in for libnvidia-ml.so.1, with two cards. The tests set and read its variables. */
#include <stdio.h>

enum { OK = 0, UNINITIALIZED = 1, NOT_SUPPORTED = 3, NO_PERMISSION = 4, NOT_LOADED = 9, LOST = 15 };

int starts, open_count, loaded = 1, supported = 1, has_v2 = 1, garbled, forbidden = -1, lost, busy = 61;

typedef struct { unsigned bus; const char *name; } Card;
static Card cards[] = {{0x65, "NVIDIA RTX A6000"}, {0x0a, "NVIDIA GeForce RTX 4090"}};

typedef struct { char legacy[16]; unsigned domain, bus, device, id, subsystem; char address[32]; } Pci;
typedef struct { unsigned gpu, memory; } Use;
typedef struct { unsigned long long total, free, used; } Memory;
typedef struct { unsigned version; unsigned long long total, reserved, free, used; } Memory2;

#define GIB (1ULL << 30)
#define NEEDS(condition, error) if (!(condition)) return error
#define READY NEEDS(open_count && loaded, UNINITIALIZED)
#define FIGURE READY; NEEDS(!lost, LOST); NEEDS(supported, NOT_SUPPORTED)

int nvmlInitWithFlags(unsigned flags) { starts++; NEEDS(loaded, NOT_LOADED); open_count++; return OK; }
int nvmlShutdown(void) { NEEDS(open_count, UNINITIALIZED); open_count--; return OK; }
int nvmlDeviceGetCount_v2(unsigned *count) { READY; *count = 2; return OK; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Card **card) {
    READY; NEEDS((int)index != forbidden, NO_PERMISSION);
    *card = &cards[index];
    return OK;
}

int nvmlDeviceGetPciInfo_v3(Card *card, Pci *pci) { READY; *pci = (Pci){.bus = card->bus}; return OK; }

int nvmlDeviceGetName(Card *card, char *name, unsigned length) {
    READY;
    snprintf(name, length, "%s", garbled ? "\xf8\x95" : card->name);
    return OK;
}

int nvmlDeviceGetUtilizationRates(Card *card, Use *use) { FIGURE; *use = (Use){card == cards ? 0 : busy, 9}; return OK; }
int nvmlDeviceGetTemperature(Card *card, int sensor, unsigned *heat) { FIGURE; *heat = card == cards ? 35 : 72; return OK; }
int nvmlDeviceGetMemoryInfo(Card *card, Memory *memory) { FIGURE; *memory = (Memory){24 * GIB, 17 * GIB, 7 * GIB}; return OK; }

int nvmlDeviceGetMemoryInfo_v2(Card *card, Memory2 *memory) {
    FIGURE; NEEDS(has_v2 && memory->version == (sizeof(Memory2) | 2 << 24), NOT_SUPPORTED);
    *memory = (Memory2){memory->version, 24 * GIB, GIB, 17 * GIB, 6 * GIB};
    return OK;
}
