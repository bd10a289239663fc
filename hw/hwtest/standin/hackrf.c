// A libhackrf whose boards play files.
#include <pthread.h>
#include <stdatomic.h>
#include <libhackrf/hackrf.h>

#include "player.h"

#define TRANSFER_BYTES 262144
#define TRANSFERS 4

struct hackrf_device {
	int index;
	double rate;
	bool sync, started;
	int armed_at; // the count of triggers
	atomic_bool streaming;
	atomic_uint shortfalls;
	hackrf_sample_block_cb_fn callback;
	void *context;
	pthread_t thread;
	player player;
};

static atomic_int triggers;
static const char *usb_error;

int hackrf_init(void) { return HACKRF_SUCCESS; }
const char *hackrf_error_name(enum hackrf_error code) { return code == HACKRF_ERROR_LIBUSB ? usb_error : "other error"; }

hackrf_device_list_t *hackrf_device_list(void) {
	hackrf_device_list_t *list = calloc(1, sizeof *list);
	list->devicecount = radio_count();
	list->serial_numbers = calloc(list->devicecount, sizeof(char *));
	for (int k = 0; k < list->devicecount; k++)
		if (!quirk(k, "Denied")) list->serial_numbers[k] = quirk_text(k, "Serial", malloc(64));
	return list;
}

void hackrf_device_list_free(hackrf_device_list_t *list) {
	for (int k = 0; k < list->devicecount; k++) free(list->serial_numbers[k]);
	free(list->serial_numbers);
	free(list);
}

int hackrf_device_list_open(hackrf_device_list_t *list, int index, hackrf_device **dev) {
	usb_error = quirk(index, "Denied") ? "Access denied (insufficient permissions)" : quirk(index, "Busy") ? "Resource busy" : NULL;
	if (usb_error) return HACKRF_ERROR_LIBUSB;
	*dev = calloc(1, sizeof **dev);
	(*dev)->index = index;
	(*dev)->sync = true; // as another program may have left it
	return note(index, "open");
}

int hackrf_close(hackrf_device *d) {
	hackrf_stop_rx(d);
	note(d->index, "close");
	free(d->player.samples);
	free(d);
	return HACKRF_SUCCESS;
}

int hackrf_set_sample_rate(hackrf_device *d, const double hz) { return note(d->index, "rate %.0f", d->rate = hz); }
int hackrf_set_freq(hackrf_device *d, const uint64_t hz) { return note(d->index, "tune %llu", (unsigned long long)hz); }
int hackrf_set_amp_enable(hackrf_device *d, const uint8_t on) { return note(d->index, "amp %d", on); }
int hackrf_set_lna_gain(hackrf_device *d, uint32_t dB) { return dB > 40 ? HACKRF_ERROR_INVALID_PARAM : note(d->index, "lna %u", dB); }
int hackrf_set_vga_gain(hackrf_device *d, uint32_t dB) { return dB > 62 ? HACKRF_ERROR_INVALID_PARAM : note(d->index, "vga %u", dB); }
int hackrf_set_antenna_enable(hackrf_device *d, const uint8_t on) { return note(d->index, "bias %d", on); }
int hackrf_set_clkout_enable(hackrf_device *d, const uint8_t on) { return note(d->index, "clkout %d", on); }
int hackrf_set_hw_sync_mode(hackrf_device *d, const uint8_t on) { return note(d->index, "sync %d", d->sync = on); }
int hackrf_is_streaming(hackrf_device *d) { return d->streaming ? HACKRF_TRUE : HACKRF_ERROR_STREAMING_STOPPED; }

#ifndef OLD
int hackrf_get_clkin_status(hackrf_device *d, uint8_t *status) {
	*status = !quirk(d->index, "Unwired");
	return HACKRF_SUCCESS;
}

int hackrf_get_m0_state(hackrf_device *d, hackrf_m0_state *state) {
	memset(state, 0xff, sizeof *state);
	state->num_shortfalls = d->shortfalls;
	return HACKRF_SUCCESS;
}
#endif

static void *receive(void *arg) {
	hackrf_device *d = arg;
	player *p = &d->player;
	bool unwired = quirk(d->index, "Unwired"), impatient = quirk(d->index, "Impatient");
	while (d->streaming && d->sync && (unwired || triggers == d->armed_at)) usleep(100);
	player_start(p, d->index, 2, d->rate);
	hackrf_transfer t = {.device = d, .buffer = malloc(TRANSFER_BYTES), .buffer_length = TRANSFER_BYTES, .rx_ctx = d->context};
	while (d->streaming && (t.valid_length = player_read(p, t.buffer, TRANSFER_BYTES)) && d->callback(&t) == 0) {
		long excess = player_lag(p) * p->bytes_per_second - TRANSFERS * TRANSFER_BYTES;
		if (impatient && excess > 0) {
			p->position += excess / 2 * 2;
			d->shortfalls++;
		}
		d->shortfalls += player_overruns(p);
	}
	free(t.buffer);
	d->streaming = false;
	return NULL;
}

int hackrf_start_rx(hackrf_device *d, hackrf_sample_block_cb_fn callback, void *context) {
	if (d->started) return HACKRF_ERROR_BUSY;
	d->callback = callback;
	d->context = context;
	d->shortfalls = 0;
	d->started = d->streaming = true;
	d->armed_at = d->sync ? triggers : ++triggers;
	pthread_create(&d->thread, NULL, receive, d);
	return note(d->index, "start");
}

int hackrf_stop_rx(hackrf_device *d) {
	if (!d->started) return HACKRF_SUCCESS;
	d->started = d->streaming = false;
	pthread_join(d->thread, NULL);
	return note(d->index, "stop");
}
