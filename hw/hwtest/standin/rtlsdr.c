// A librtlsdr whose dongles play files.
#include <stdatomic.h>
#include <rtl-sdr.h>

#include "player.h"

struct rtlsdr_dev {
	int index, ppm;
	uint32_t rate;
	bool reset;
	atomic_bool reading, cancelled;
	player player;
};

uint32_t rtlsdr_get_device_count(void) { return radio_count(); }
const char *rtlsdr_get_device_name(uint32_t index) { return "Generic RTL2832U OEM"; }

int rtlsdr_get_device_usb_strings(uint32_t index, char *maker, char *product, char *serial) {
	if (quirk(index, "Denied")) return -3;
	quirk_text(index, "Serial", serial);
	return 0;
}

int rtlsdr_open(rtlsdr_dev_t **dev, uint32_t index) {
	if (quirk(index, "Denied")) return -3;
	if (quirk(index, "Busy")) return -6;
	*dev = calloc(1, sizeof **dev);
	(*dev)->index = index;
	return note(index, "open");
}

int rtlsdr_close(rtlsdr_dev_t *d) {
	if (d->reading) abort();
	note(d->index, "close");
	free(d->player.samples);
	free(d);
	return 0;
}

int rtlsdr_set_sample_rate(rtlsdr_dev_t *d, uint32_t hz) { return note(d->index, "rate %u", d->rate = hz); }
int rtlsdr_set_center_freq(rtlsdr_dev_t *d, uint32_t hz) { return hz < 24e6 || hz > 1766e6 ? -1 : note(d->index, "tune %u", hz); }
int rtlsdr_set_freq_correction(rtlsdr_dev_t *d, int ppm) { return ppm == d->ppm ? -2 : note(d->index, "ppm %d", d->ppm = ppm); }
int rtlsdr_set_agc_mode(rtlsdr_dev_t *d, int on) { return note(d->index, "agc %d", on); }
int rtlsdr_set_tuner_gain_mode(rtlsdr_dev_t *d, int on) { return note(d->index, "manual %d", on); }
int rtlsdr_set_tuner_gain(rtlsdr_dev_t *d, int tenths) { return note(d->index, "gain %d", tenths); }
int rtlsdr_set_bias_tee(rtlsdr_dev_t *d, int on) { return note(d->index, "bias %d", on); }

#ifndef OLD
int rtlsdr_set_dithering(rtlsdr_dev_t *d, int on) { return note(d->index, "dither %d", on); }
#endif

int rtlsdr_get_tuner_gains(rtlsdr_dev_t *d, int *gains) {
	static const int steps[] = {0, 87, 197, 297, 402, 496};
	if (gains) memcpy(gains, steps, sizeof steps);
	return sizeof steps / sizeof *steps;
}

int rtlsdr_reset_buffer(rtlsdr_dev_t *d) {
	d->reset = true;
	return 0;
}

int rtlsdr_read_async(rtlsdr_dev_t *d, rtlsdr_read_async_cb_t callback, void *context, uint32_t count, uint32_t length) {
	if (!d->reset || length % 512) return -1;
	unsigned char *buffer = malloc(length);
	player_start(&d->player, d->index, 2, d->rate);
	d->reading = true;
	for (long n; !d->cancelled && (n = player_read(&d->player, buffer, length));) {
		callback(buffer, n, context);
		player_overruns(&d->player);
	}
	free(buffer);
	d->reading = false;
	return 0;
}

int rtlsdr_cancel_async(rtlsdr_dev_t *d) {
	if (!d->reading) return -2;
	d->cancelled = true;
	return 0;
}
