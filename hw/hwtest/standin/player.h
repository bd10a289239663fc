// What the stand-ins share: playing a file of samples at a radio's pace, with the faults that a test asks for.
//
// The folder $UNMIX_STANDIN holds N.iq and N.quirks for each radio N, and receives a log of calls.
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STALL_SECONDS 0.3
#define SHORT_BYTES 1001
#define OVERRUN_FRAMES 1000

static FILE *open_file(int radio, const char *suffix, const char *mode) {
	char path[4096];
	snprintf(path, sizeof path, "%s/%d.%s", getenv("UNMIX_STANDIN"), radio, suffix);
	return fopen(path, mode);
}

static int radio_count(void) {
	int n = 0;
	for (FILE *f; (f = open_file(n, "quirks", "r")); n++) fclose(f);
	return n;
}

// quirk_text copies a field of hwtest.Quirks into value, which holds 64 bytes.
static char *quirk_text(int radio, const char *name, char *value) {
	FILE *f = open_file(radio, "quirks", "r");
	char field[64];
	value[0] = 0;
	while (fscanf(f, "%63s", field) == 1)
		if (!strncmp(field, name, strlen(name)) && field[strlen(name)] == ':') strcpy(value, field + strlen(name) + 1);
	fclose(f);
	return value;
}

static long quirk(int radio, const char *name) {
	char value[64];
	return !strcmp(quirk_text(radio, name, value), "true") ? 1 : atol(value);
}

// note logs a call, in one file for all radios, and returns 0.
static int note(int radio, const char *format, ...) {
	FILE *f = open_file(0, "calls", "a");
	va_list args;
	va_start(args, format);
	fprintf(f, "%d ", radio);
	vfprintf(f, format, args);
	fputc('\n', f);
	va_end(args);
	return fclose(f);
}

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}

// Positions are in bytes from the start of the stream.
typedef struct {
	unsigned char *samples;
	long size, frame, offset, position;
	long short_at, overrun_at, stall_at, unplug_at;
	double began, bytes_per_second;
} player;

static void player_start(player *p, int radio, long frame, double rate) {
	FILE *f = open_file(radio, "iq", "r");
	fseek(f, 0, SEEK_END);
	p->size = ftell(f);
	rewind(f);
	p->samples = (unsigned char *)realloc(p->samples, p->size);
	if (fread(p->samples, p->size, 1, f) != 1) abort();
	fclose(f);
	p->frame = frame;
	p->position = 0;
	p->offset = frame * quirk(radio, "Offset");
	p->short_at = frame * quirk(radio, "ShortAt");
	p->overrun_at = frame * quirk(radio, "OverrunAt");
	p->stall_at = frame * quirk(radio, "StallAt");
	p->unplug_at = frame * quirk(radio, "UnplugAt");
	p->bytes_per_second = frame * rate;
	p->began = now();
}

// player_reached is true once, when the stream has come to a fault.
static bool player_reached(player *p, long *at) {
	if (!*at || p->position < *at) return false;
	*at = 0;
	return true;
}

static bool player_overruns(player *p) {
	if (!player_reached(p, &p->overrun_at)) return false;
	p->position += OVERRUN_FRAMES * p->frame;
	return true;
}

// player_lag returns for how many seconds the next byte has been waiting.
static double player_lag(const player *p) { return now() - p->began - p->position / p->bytes_per_second; }

// player_read waits until up to n bytes are due, and returns how many it copied, or 0 once unplugged.
static long player_read(player *p, unsigned char *dst, long n) {
	if (p->unplug_at && p->position >= p->unplug_at) return 0;
	if (player_reached(p, &p->stall_at)) p->began += STALL_SECONDS;
	if (player_reached(p, &p->short_at) && n > SHORT_BYTES) n = SHORT_BYTES;
	double wait = n / p->bytes_per_second - player_lag(p);
	if (wait > 0) usleep(wait * 1e6);
	for (long done = 0, run; done < n; done += run, p->position += run) {
		long from = (p->offset + p->position) % p->size;
		run = n - done < p->size - from ? n - done : p->size - from;
		memcpy(dst + done, p->samples + from, run);
	}
	return n;
}
